package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.Operations;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobType;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;

/** Catbird's plain jobs, in a queue that they share with waiting jobs and scheduled ones. */
final class CrowdedJobs extends CatbirdJobs {
  private static final JobType<Payload> WAITING =
      QUEUE.jobType("waiting", Payload.class).withSignal(Signal.named("never", String.class));
  private static final JobType<Payload> SCHEDULED = QUEUE.jobType("scheduled", Payload.class);
  private static final Payload PAYLOAD = Payload.of(0, 0, Payload.SMALL_TEXT);

  /** Enqueues jobs whose signal never comes, and returns the highest of their ids. */
  static long addWaiting(Catbird catbird, int jobs) {
    long last = 0;
    for (int left = jobs; left > 0; left -= Drain.FILL_BATCH) {
      List<Enqueued> added =
          catbird.enqueueAll(
              Collections.nCopies(Math.min(left, Drain.FILL_BATCH), WAITING.job(PAYLOAD)));
      last = added.stream().mapToLong(Enqueued::id).max().orElseThrow();
    }
    return last;
  }

  /** Hourly schedules, spread over the seconds of the hour, so that some tick during every run. */
  static void addSchedules(Operations operations, int schedules) {
    for (int number = 0; number < schedules; number++) {
      String hourly = "%d %d * * * *".formatted(number / 60 % 60, number % 60);
      operations.saveSchedule(
          Schedule.cron("schedule-" + number, hourly, ZoneOffset.UTC, SCHEDULED.job(PAYLOAD)));
    }
  }

  @Override
  RuntimeBuilder runtime() {
    return super.runtime().handle(WAITING, job -> {}).handle(SCHEDULED, job -> {});
  }
}
