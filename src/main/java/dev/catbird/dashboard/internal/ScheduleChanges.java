package dev.catbird.dashboard.internal;

import dev.catbird.http.Response;
import dev.catbird.job.Enqueued;

/** Pausing a schedule, and running it out of turn. */
final class ScheduleChanges {
  private ScheduleChanges() {}

  static Response pause(Visit visit) {
    return Notice.SCHEDULE_PAUSED.redirect(list(visit), visit.catbird().pauseSchedule(name(visit)));
  }

  static Response resume(Visit visit) {
    return Notice.SCHEDULE_RESUMED.redirect(
        list(visit), visit.catbird().resumeSchedule(name(visit)));
  }

  static Response run(Visit visit) {
    Enqueued job = visit.catbird().runScheduleNow(name(visit));
    return Notice.SCHEDULE_RUN.redirect(visit.job(job.id()), !job.duplicate());
  }

  private static String name(Visit visit) {
    return visit.query().required("schedule");
  }

  private static Link list(Visit visit) {
    return visit
        .link("/schedules")
        .with("name", visit.query().text("name").orElse(""))
        .with("after", visit.query().text("after").orElse(""));
  }
}
