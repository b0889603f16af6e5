package dev.catbird.internal.store;

import dev.catbird.job.NewJob;
import org.jspecify.annotations.Nullable;

/** A job that is ready to be written, with either a body of its own or a message that it shares. */
public record JobRow(NewJob<?> job, @Nullable Body body, @Nullable Envelope shared)
    implements Inserts.Row {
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
    return job.orderingKey().orElse(null);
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
