package dev.catbird.internal.store;

import dev.catbird.job.NewJob;
import org.jspecify.annotations.Nullable;

/** A job with its payload and headers encoded, ready to be written. */
@SuppressWarnings("ArrayRecordComponent")
public record JobRow(NewJob<?> job, byte[] payload, byte @Nullable [] headers) {
  public String queue() {
    return job.type().queue().name();
  }

  String type() {
    return job.type().name();
  }

  @Nullable String key() {
    return job.deduplicationKey().orElse(null);
  }

  @Nullable Long delay() {
    return job.delay().isZero() ? null : Micros.of(job.delay());
  }

  @Nullable Long time() {
    return job.dueAt().map(Micros::of).orElse(null);
  }

  int size() {
    return payload.length + (headers == null ? 0 : headers.length);
  }

  /** When the job is due, if it was written at {@code now}. */
  public long dueAt(long now) {
    Long time = time();
    return time == null ? now + Micros.of(job.delay()) : time;
  }
}
