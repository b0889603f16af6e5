package dev.catbird.features;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Backoff;
import java.time.Duration;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

@PropertyDefaults(tries = 300)
class BackoffPropertyTest {
  private static final long CENTURY_MILLIS = 36_525L * 24 * 3600 * 1000;

  @Property
  void anExponentialDelayStaysWithinItsBounds(
      @ForAll @LongRange(min = 1, max = CENTURY_MILLIS) long a,
      @ForAll @LongRange(min = 1, max = CENTURY_MILLIS) long b,
      @ForAll @IntRange(min = 1) int attempt) {
    Duration first = ofMillis(Math.min(a, b));
    Duration max = ofMillis(Math.max(a, b));
    assertThat(Backoff.exponential(first, max).delayAfter(attempt)).isBetween(first, max);
  }

  @Property
  void anExponentialDelayDoublesGiveOrTakeAQuarter(
      @ForAll @LongRange(min = 1, max = 10_000) long firstMillis,
      @ForAll @IntRange(min = 1, max = 20) int attempt) {
    Duration doubled = ofMillis(firstMillis << (attempt - 1));
    assertThat(Backoff.exponential(ofMillis(firstMillis), ofDays(365)).delayAfter(attempt))
        .isCloseTo(doubled, doubled.dividedBy(4));
  }

  @Property
  void jobsThatFailTogetherAreSpreadAtEveryAttempt(
      @ForAll @IntRange(min = 1, max = 99) int attempt) {
    assertThat(Stream.generate(() -> Backoff.standard().delayAfter(attempt)).limit(10).distinct())
        .hasSizeGreaterThan(5);
  }
}
