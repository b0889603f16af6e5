package dev.catbird.dashboard.internal;

import dev.catbird.job.JobState;
import dev.catbird.job.WorkflowSummary;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How many of some jobs are in each state. */
public record StateCounts(Map<JobState, Long> counts) {
  /** From what is done to what is furthest off, as a bar of progress reads. */
  private static final List<JobState> ALONG_A_BAR =
      List.of(
          JobState.COMPLETED,
          JobState.FAILED,
          JobState.EXPIRED,
          JobState.CANCELLED,
          JobState.RUNNING,
          JobState.READY,
          JobState.SCHEDULED,
          JobState.WAITING);

  /** A state's stretch of a bar, in percent. */
  public record Stretch(JobState state, long jobs, float start, float length) {}

  public static StateCounts of(WorkflowSummary workflow) {
    return sum(workflow.parts().stream().map(WorkflowSummary.Part::counts));
  }

  static StateCounts sum(Stream<Map<JobState, Long>> parts) {
    Map<JobState, Long> counts = new EnumMap<>(JobState.class);
    parts.forEach(part -> part.forEach((state, jobs) -> counts.merge(state, jobs, Long::sum)));
    return new StateCounts(counts);
  }

  public long total() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  public long of(JobState state) {
    return counts.getOrDefault(state, 0L);
  }

  /** The one state that best stands for them all: trouble, then activity, then completion. */
  public JobState leading() {
    return ALONG_A_BAR.stream()
        .skip(1)
        .filter(counts::containsKey)
        .findFirst()
        .orElse(JobState.COMPLETED);
  }

  public List<Stretch> stretches() {
    List<Stretch> stretches = new ArrayList<>();
    float start = 0;
    for (JobState state : ALONG_A_BAR) {
      if (of(state) > 0) {
        float length = 100f * of(state) / total();
        stretches.add(new Stretch(state, of(state), start, length));
        start += length;
      }
    }
    return stretches;
  }

  public String words() {
    return stretches().stream()
        .map(stretch -> Text.number(stretch.jobs()) + " " + Text.slug(stretch.state()))
        .collect(Collectors.joining(", "));
  }
}
