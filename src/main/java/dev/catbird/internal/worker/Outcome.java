package dev.catbird.internal.worker;

import dev.catbird.internal.report.ErrorText;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Settlement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How an attempt ended, on its way to the database. */
record Outcome(
    Attempt<?> job, Kind kind, @Nullable Throwable error, String errorText, Duration delay)
    implements Settlement {

  static Outcome of(Attempt<?> job, Kind kind) {
    return new Outcome(job, kind, null, "", Duration.ZERO);
  }

  static Outcome failed(Attempt<?> job, Kind kind, Throwable error, Duration delay) {
    return new Outcome(job, kind, error, ErrorText.of(error), delay);
  }

  @Override
  public ClaimedJob claim() {
    return job.claim();
  }

  @Override
  public long delayMicros() {
    return Micros.of(delay);
  }

  @Override
  public boolean holdsKey() {
    return kind != Kind.RETRY && claim().keyed() && !job.type().freesKeyOnFailure();
  }

  @Override
  public Effects effects() {
    return job.effects();
  }
}
