package dev.catbird.internal.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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

  /** Under the lock, so that no job can miss a {@link #stop} and still feel its interrupt. */
  synchronized void begin(long now) {
    jobs.forEach(job -> job.begin(now));
  }

  /**
   * Stops the jobs for which there is an outcome. The thread is interrupted only once none runs on:
   * a handler that gives up at the interrupt would complete those.
   */
  synchronized void stop(Function<Attempt<?>, @Nullable Outcome> outcomes) {
    boolean stopped = false;
    for (Attempt<?> job : jobs) {
      Outcome outcome = job.isRunning() ? outcomes.apply(job) : null;
      stopped |= outcome != null && job.stop(outcome);
    }
    if (stopped && jobs.stream().noneMatch(Attempt::isRunning)) {
      jobs.forEach(Attempt::expectInterrupt);
      for (Attempt<?> job : jobs) {
        if (job.interrupt()) {
          return;
        }
      }
    }
  }

  /** True for the one caller that gets to free the task's slot. */
  boolean finish() {
    return finished.compareAndSet(false, true);
  }
}
