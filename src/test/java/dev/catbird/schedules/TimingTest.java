package dev.catbird.schedules;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When expressions and intervals tick, and which are refused. */
class TimingTest {
  private static final NewJob<Void> JOB = Queue.named("main").jobType("report").job();
  private static final ZoneId BRUSSELS = ZoneId.of("Europe/Brussels");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      30 2 * * *         | 2026-01-02T02:30
      15 30 2 * * *      | 2026-01-02T02:30:15
      */20 9-17 * * *    | 2026-01-01T12:20
      5/20 * * * *       | 2026-01-01T12:05
      0   9 * * mon-Fri  | 2026-01-02T09:00
      0 9 * * SAT-SUN    | 2026-01-03T09:00
      0 9 * * SUN-SAT/2  | 2026-01-03T09:00
      0 9 * * 0          | 2026-01-04T09:00
      0 9 * * 7          | 2026-01-04T09:00
      0 9 * * 0-7        | 2026-01-02T09:00
      0 9 * * 1-7        | 2026-01-02T09:00
      0 9 ? * sun        | 2026-01-04T09:00
      0 9 1 Mar,jul ?    | 2026-03-01T09:00
      0 9 13 * FRI       | 2026-01-02T09:00
      0 9 L feb *        | 2026-02-28T09:00
      0 9 l-2 * *        | 2026-01-29T09:00
      0 9 15,L * *       | 2026-01-15T09:00
      0 9 * * 5L         | 2026-01-30T09:00
      0 9 * * friL       | 2026-01-30T09:00
      0 9 * * 7L         | 2026-01-25T09:00
      0 9 * * tue#2      | 2026-01-13T09:00
      0 9 * * 0#1        | 2026-01-04T09:00
      0 9 * * 1#5        | 2026-03-30T09:00
      0 0 29 2 *         | 2028-02-29T00:00
      @hourly            | 2026-01-01T13:00
      @daily             | 2026-01-02T00:00
      @Midnight          | 2026-01-02T00:00
      @weekly            | 2026-01-04T00:00
      @monthly           | 2026-02-01T00:00
      @yearly            | 2027-01-01T00:00
      @annually          | 2027-01-01T00:00
      """)
  void anExpressionTicksAsPeopleWriteIt(String expression, LocalDateTime next) {
    Instant thursdayNoon = Instant.parse("2026-01-01T12:00:00Z");
    assertThat(Schedule.cron("s", expression, UTC, JOB).nextAfter(thursdayNoon))
        .isEqualTo(next.toInstant(UTC));
  }

  @Test
  void aDailyTimeThatTheClocksSkipTicksOnceWhenTheyJump() {
    assertThat(ticks("30 2 * * *", "2026-03-28T12:00+01:00", 2))
        .containsExactly("2026-03-29T03:00+02:00", "2026-03-30T02:30+02:00");
  }

  @Test
  void aDailyTimeThatTheClocksRepeatTicksOnlyTheFirstTime() {
    assertThat(ticks("30 2 * * *", "2026-10-24T12:00+02:00", 2))
        .containsExactly("2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00");
  }

  @Test
  void anHourlyTimeTicksInBothOfTheRepeatedHours() {
    assertThat(ticks("30 * * * *", "2026-10-25T02:00+02:00", 2))
        .containsExactly("2026-10-25T02:30+02:00", "2026-10-25T02:30+01:00");
  }

  @Test
  void anIntervalTicksAtItsMultiples() {
    Schedule schedule = Schedule.every("s", ofSeconds(7), JOB);
    assertThat(schedule.nextAfter(Instant.ofEpochSecond(13, 999_999_999)))
        .isEqualTo(Instant.ofEpochSecond(14));
    assertThat(schedule.nextAfter(Instant.ofEpochSecond(14))).isEqualTo(Instant.ofEpochSecond(21));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "* * * *",
        "* * * * * * *",
        "@reboot",
        "60 * * * *",
        "* 24 * * *",
        "* * 0 * *",
        "* * 32 * *",
        "* * * 13 *",
        "* * * * 8",
        "*/0 * * * *",
        "? * * * *",
        "* * * * funday",
        "* * * * L",
        "* * 31W * *",
        "* * * * 1#6",
        "* * * * 1#0",
        "1- * * * *",
        "1,,2 * * * *",
        "1-2-3 * * * *",
        "* * * MON *"
      })
  void aMalformedExpressionIsRefusedByName(String expression) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.cron("s", expression, UTC, JOB))
        .withMessageContaining("\"" + expression + "\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0 0 30 2 *", "0 0 31 apr,jun ?"})
  void anExpressionThatNeverFiresIsRefused(String expression) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.cron("s", expression, UTC, JOB))
        .withMessageContaining("never fires");
  }

  @Test
  void anIntervalOrJobThatCannotBeScheduledIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.every("s", ofMillis(9), JOB))
        .withMessageContaining("interval");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.every("s", ofNanos(10_500_000), JOB))
        .withMessageContaining("whole milliseconds");
    for (NewJob<Void> job :
        List.of(
            JOB.withDeduplicationKey("k"),
            JOB.withDelay(ofHours(1)),
            JOB.withDueAt(Instant.EPOCH))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Schedule.every("s", ofHours(1), job))
          .withMessageContaining("due at each tick");
    }
  }

  private static List<String> ticks(String expression, String after, int count) {
    Schedule schedule = Schedule.cron("s", expression, BRUSSELS, JOB);
    return Stream.iterate(OffsetDateTime.parse(after).toInstant(), schedule::nextAfter)
        .skip(1)
        .limit(count)
        .map(tick -> tick.atZone(BRUSSELS).toOffsetDateTime().toString())
        .toList();
  }
}
