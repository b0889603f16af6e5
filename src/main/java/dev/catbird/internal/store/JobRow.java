package dev.catbird.internal.store;

import dev.catbird.job.NewJob;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A job that is ready to be written, with either a body of its own or a message that it shares. */
public record JobRow(
    NewJob<?> job, @Nullable Body body, @Nullable Envelope shared, @Nullable Link link)
    implements Inserts.Row {
  /** A job's place in a workflow. {@code dependencies} are ascending. */
  public record Link(long workflow, List<Long> dependencies, boolean compensation) {}

  public JobRow(NewJob<?> job, @Nullable Body body, @Nullable Envelope shared) {
    this(job, body, shared, null);
  }

  JobRow linked(Link to) {
    return new JobRow(job, body, shared, to);
  }

  public boolean waits() {
    return job.type().signal().isPresent()
        || (link != null && !link.dependencies().isEmpty())
        || isCompensation();
  }

  /** As an array's text, since a parameter cannot be an array of arrays of different lengths. */
  @Nullable String dependencies() {
    return link == null || link.dependencies().isEmpty()
        ? null
        : link.dependencies().stream()
            .map(String::valueOf)
            .collect(Collectors.joining(",", "{", "}"));
  }

  boolean isCompensation() {
    return link != null && link.compensation();
  }

  public String queue() {
    return job.type().queue().name();
  }

  @Override
  public String scope() {
    return job.type().name();
  }

  @Override
  public @Nullable String deduplicationKey() {
    return job.deduplicationKey().orElse(null);
  }

  @Override
  public int size() {
    return body == null ? 0 : body.size();
  }

  public @Nullable String key() {
    return GateKey.of(job);
  }

  @Override
  public @Nullable String uniqueKey() {
    return job.uniqueKey().orElse(null);
  }

  /** Whether its message and its row in {@code cb_jobs} are all there is to write. */
  boolean isSelfContained() {
    return link == null
        && shared == null
        && !waits()
        && !mayBeDuplicate()
        && key() == null
        && job.timeToLive().isEmpty()
        && job.maxAttempts().isEmpty()
        && job.backoff().isEmpty();
  }

  /** Whether it is self-contained and due at once. */
  public boolean isPlain() {
    return isSelfContained() && delay() == null && time() == null;
  }

  /** A compensation has none: it would run out while the workflow was doing well. */
  @Nullable Long timeToLive() {
    return isCompensation() ? null : job.timeToLive().map(Micros::of).orElse(null);
  }

  @Nullable Long delay() {
    return job.delay().isZero() ? null : Micros.of(job.delay());
  }

  @Nullable Long time() {
    return job.dueAt().map(Micros::of).orElse(null);
  }

  /** When the job is due, if it was written at {@code now}. */
  public long dueAt(long now) {
    Long time = time();
    return time == null ? now + Micros.of(job.delay()) : time;
  }
}
