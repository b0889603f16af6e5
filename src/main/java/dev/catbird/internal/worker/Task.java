package dev.catbird.internal.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** One call of a handler: one job, or a batch of one type. */
final class Task {
  private final List<Attempt<?>> jobs;
  private final AtomicBoolean finished = new AtomicBoolean();

  Task(List<Attempt<?>> jobs) {
    this.jobs = jobs;
  }

  /** Gathers claimed jobs into calls, each at the place of its first job. */
  static List<Task> of(List<Attempt<?>> jobs) {
    List<Task> tasks = new ArrayList<>(jobs.size());
    Map<String, Task> filling = new HashMap<>();
    for (Attempt<?> job : jobs) {
      int size = job.registration().batchSize();
      Task task = size == 1 ? null : filling.get(job.type().name());
      if (size == 1) {
        tasks.add(new Task(List.of(job)));
      } else if (task == null || task.jobs.size() == size) {
        tasks.add(new Task(new ArrayList<>(List.of(job))));
        filling.put(job.type().name(), tasks.get(tasks.size() - 1));
      } else {
        task.jobs.add(job);
      }
    }
    return tasks;
  }

  List<Attempt<?>> jobs() {
    return jobs;
  }

  Attempt<?> first() {
    return jobs.get(0);
  }

  /** True for the one caller that gets to free the task's slot. */
  boolean finish() {
    return finished.compareAndSet(false, true);
  }
}
