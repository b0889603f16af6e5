package dev.catbird.dashboard.internal;

import dev.catbird.job.Throughput;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What the queues did over a range of time. */
public record Activity(Range range, List<Step> steps) {
  /** {@code retried} are the failed attempts that were not a job's last. */
  record Tally(long completed, long failed, long retried) {
    static final Tally NONE = new Tally(0, 0, 0);

    static Tally of(Throughput.Step step) {
      return new Tally(
          step.completed(), step.failed(), Math.max(0, step.failedAttempts() - step.failed()));
    }

    Tally plus(Tally other) {
      return new Tally(completed + other.completed, failed + other.failed, retried + other.retried);
    }
  }

  /** An {@code open} step has yet to end. */
  record Step(Instant start, Map<String, Tally> queues, boolean counted, boolean open) {
    Tally total() {
      return queues.values().stream().reduce(Tally.NONE, Tally::plus);
    }

    Step of(String queue) {
      return new Step(start, Map.of(queue, queues.getOrDefault(queue, Tally.NONE)), counted, open);
    }
  }

  static Activity of(Visit visit) {
    Range range = visit.query().choice("range", Range.class).orElse(Range.HOUR);
    return visit.readings().history().read(range, visit.now());
  }

  public Activity of(String queue) {
    return new Activity(range, steps.stream().map(step -> step.of(queue)).toList());
  }

  /** Whether some steps have yet to be counted. */
  public boolean isCounting() {
    return !steps.stream().allMatch(Step::counted);
  }

  public Chart throughput() {
    return Chart.of(this, List.of(new Chart.Measure("completed", "completed", Tally::completed)));
  }

  public Chart failures() {
    return Chart.of(
        this,
        List.of(
            new Chart.Measure("failed", "failed", Tally::failed),
            new Chart.Measure("retried", "retried", Tally::retried)));
  }
}
