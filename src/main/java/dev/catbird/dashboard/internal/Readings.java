package dev.catbird.dashboard.internal;

import dev.catbird.Catbird;
import dev.catbird.job.ProcessStatus;
import dev.catbird.job.QueueStatus;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.stream.CursorStatus;
import java.util.List;

/** The reads that do not depend on who asks, each made once for all visitors. */
final class Readings {
  private final Catbird catbird;
  private final Shared<List<QueueStatus>> queues;
  private final Shared<List<ScheduleStatus>> schedules;
  private final Shared<List<CursorStatus>> cursors;
  private final Shared<List<ProcessStatus>> processes;
  private final History history;

  Readings(Catbird catbird) {
    this.catbird = catbird;
    this.queues = new Shared<>(catbird::queues);
    this.schedules = new Shared<>(catbird::schedules);
    this.cursors = new Shared<>(catbird::cursors);
    this.processes = new Shared<>(catbird::processes);
    this.history = new History(catbird);
  }

  Catbird catbird() {
    return catbird;
  }

  Queues queues() {
    return new Queues(queues.get());
  }

  List<ScheduleStatus> schedules() {
    return schedules.get();
  }

  List<CursorStatus> cursors() {
    return cursors.get();
  }

  List<ProcessStatus> processes() {
    return processes.get();
  }

  History history() {
    return history;
  }

  /** So that whoever changed something sees it on the next page. */
  void forget() {
    List.of(queues, schedules, cursors, processes).forEach(Shared::forget);
  }
}
