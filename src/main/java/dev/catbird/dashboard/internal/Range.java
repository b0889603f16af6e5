package dev.catbird.dashboard.internal;

import java.time.Duration;
import java.time.Instant;

/** How far back a chart reaches. Every step is a multiple of the first. */
public enum Range {
  FIVE_MINUTES(Duration.ofSeconds(5), 60),
  HOUR(Duration.ofMinutes(1), 60),
  SIX_HOURS(Duration.ofMinutes(5), 72),
  DAY(Duration.ofMinutes(30), 48);

  private final Duration step;
  private final int bars;

  Range(Duration step, int bars) {
    this.step = step;
    this.bars = bars;
  }

  public Duration step() {
    return step;
  }

  public String label() {
    return Text.duration(step.multipliedBy(bars));
  }

  /** The start of the bar that holds a time. */
  Instant floor(Instant time) {
    return Instant.ofEpochSecond(time.getEpochSecond() / step.toSeconds() * step.toSeconds());
  }

  Instant start(Instant now) {
    return floor(now).minus(step.multipliedBy(bars - 1L));
  }
}
