package dev.catbird.dashboard.internal;

import dev.catbird.job.Count;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.QueueStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Some queues, and their totals. */
public record Queues(List<QueueStatus> all) {
  private static final int SKIMMED = 1000;
  private static final Set<JobState> LIVE = EnumSet.range(JobState.WAITING, JobState.RUNNING);

  public static Count count(QueueStatus queue, JobState state) {
    return Objects.requireNonNull(queue.counts().get(state));
  }

  public Count count(JobState state) {
    return count(Set.of(state));
  }

  public Count count(Set<JobState> states) {
    return sum(all.stream().flatMap(queue -> states.stream().map(state -> count(queue, state))));
  }

  public Count completedInLastMinute() {
    return sum(all.stream().map(QueueStatus::completedInLastMinute));
  }

  public Optional<Duration> longestWait() {
    return all.stream().flatMap(queue -> queue.oldestReadyAge().stream()).max(Duration::compareTo);
  }

  public List<String> types() {
    return all.stream().flatMap(queue -> queue.types().stream()).distinct().sorted().toList();
  }

  /** Whether a filter's type must be looked for in more live jobs than skimming looks at. */
  boolean mayHide(JobFilter filter) {
    return filter.type().isPresent()
        && filter.key().isEmpty()
        && filter.workflow().isEmpty()
        && !Collections.disjoint(filter.states(), LIVE)
        && coveredBy(filter).count(LIVE).value() > SKIMMED;
  }

  Queues coveredBy(JobFilter filter) {
    return filter.queue().map(this::named).orElse(this);
  }

  Queues named(String name) {
    return new Queues(all.stream().filter(queue -> queue.name().equals(name)).toList());
  }

  private static Count sum(Stream<Count> counts) {
    return counts.reduce(
        new Count(0, true), (a, b) -> new Count(a.value() + b.value(), a.exact() && b.exact()));
  }
}
