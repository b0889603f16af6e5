package dev.catbird.dashboard.internal;

import dev.catbird.job.Count;
import dev.catbird.job.JobState;
import dev.catbird.job.ProcessStatus;
import dev.catbird.job.QueueStatus;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.stream.CursorStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Something that an operator should look at, and where. */
public record Alert(boolean severe, String subject, String text, Link link) {
  private static final Duration LONG_WAIT = Duration.ofMinutes(1);

  /** The severe ones first. */
  static List<Alert> all(Visit visit) {
    Readings readings = visit.readings();
    List<Alert> alerts = new ArrayList<>();
    readings.queues().all().forEach(queue -> alerts.addAll(of(visit, queue)));
    for (CursorStatus cursor : readings.cursors()) {
      Link link = visit.link("/subscriptions");
      String behind = Text.plural(cursor.lag(), "message") + " behind";
      if (cursor.failures() > 0) {
        String failures = Text.plural(cursor.failures(), "time");
        alerts.add(
            new Alert(
                true,
                cursor.name(),
                "has failed " + failures + " in a row, and is " + behind,
                link));
      } else if (cursor.isSubscription() && cursor.holder().isEmpty() && cursor.lag() > 0) {
        alerts.add(new Alert(false, cursor.name(), "has no consumer, and is " + behind, link));
      }
    }
    for (ProcessStatus process : readings.processes()) {
      if (!process.isAlive()) {
        String text = "was last heard from " + visit.relative(process.lastHeartbeat());
        alerts.add(new Alert(true, process.name(), text, visit.link("/processes")));
      }
    }
    for (ScheduleStatus schedule : readings.schedules()) {
      if (SchedulesPage.isOverdue(schedule, visit.now())) {
        String text = "was due " + visit.relative(schedule.nextAt()) + ", and no runtime ticks it";
        alerts.add(
            new Alert(
                false,
                schedule.name(),
                text,
                visit.link("/schedules").with("name", schedule.name())));
      }
    }
    alerts.sort(Comparator.comparing(alert -> !alert.severe()));
    return alerts;
  }

  public static boolean isBehind(QueueStatus queue) {
    return queue.oldestReadyAge().filter(age -> age.compareTo(LONG_WAIT) > 0).isPresent();
  }

  private static List<Alert> of(Visit visit, QueueStatus queue) {
    List<Alert> alerts = new ArrayList<>();
    String name = queue.name();
    String ready = Text.plural(Queues.count(queue, JobState.READY), "job") + " ready";
    if (queue.isPaused()) {
      alerts.add(new Alert(false, name, "is paused, with " + ready, visit.queue(name)));
    } else if (isBehind(queue)) {
      // A puller is not among the processes, but shows by what it runs.
      boolean unserved =
          queue.processes().isEmpty()
              && Queues.count(queue, JobState.RUNNING).value() == 0
              && queue.completedInLastMinute().value() == 0;
      String text =
          unserved
              ? "has " + ready + ", and no process serves it"
              : "has %s, and the oldest has waited %s"
                  .formatted(ready, Text.duration(queue.oldestReadyAge().orElseThrow()));
      alerts.add(new Alert(unserved, name, text, visit.queue(name)));
    }
    Link failures = visit.jobs(JobState.FAILED).with("queue", name);
    Count failed = Queues.count(queue, JobState.FAILED);
    if (queue.failedInLastMinute().value() > 0) {
      String text =
          "had " + Text.plural(queue.failedInLastMinute(), "job") + " fail in the last minute";
      alerts.add(new Alert(true, name, text, failures));
    } else if (failed.value() > 0) {
      String text = "has " + Text.plural(failed, "failed job") + " to retry or cancel";
      alerts.add(new Alert(false, name, text, failures));
    }
    return alerts;
  }
}
