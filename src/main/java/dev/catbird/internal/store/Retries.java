package dev.catbird.internal.store;

import dev.catbird.job.Backoff;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.internal.ExponentialBackoff;
import dev.catbird.job.internal.FixedBackoff;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job's own attempts and backoff, each null where its type's apply. Durations are microseconds.
 */
public record Retries(@Nullable Long maxAttempts, @Nullable Long first, @Nullable Long longest) {
  static final Retries NONE = new Retries(null, null, null);

  public static Retries of(NewJob<?> job) {
    Long attempts =
        job.maxAttempts().isPresent() ? Long.valueOf(job.maxAttempts().getAsInt()) : null;
    Backoff backoff = job.backoff().orElse(null);
    if (backoff instanceof ExponentialBackoff exponential) {
      return new Retries(attempts, Micros.of(exponential.first()), Micros.of(exponential.max()));
    }
    if (backoff instanceof FixedBackoff fixed) {
      return new Retries(attempts, Micros.of(fixed.delay()), null);
    }
    return attempts == null ? NONE : new Retries(attempts, null, null);
  }

  static Retries read(ResultSet row, int column) throws SQLException {
    if (row.getArray(column) == null) {
      return NONE;
    }
    Long[] values = (Long[]) row.getArray(column).getArray();
    return new Retries(values[0], values[1], values[2]);
  }

  public int maxAttempts(JobType<?> type) {
    return maxAttempts == null ? type.maxAttempts() : maxAttempts.intValue();
  }

  public Optional<Backoff> backoff() {
    return Optional.ofNullable(first)
        .map(Micros::toDuration)
        .map(
            delay ->
                longest == null
                    ? Backoff.fixed(delay)
                    : Backoff.exponential(delay, Micros.toDuration(longest)));
  }

  /** As an array's text, or null if there is nothing to store. */
  @Nullable String text() {
    return equals(NONE) ? null : "{" + maxAttempts + "," + first + "," + longest + "}";
  }
}
