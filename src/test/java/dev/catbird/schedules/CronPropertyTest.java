package dev.catbird.schedules;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CronPropertyTest {
  private static final NewJob<Void> JOB = Queue.named("main").jobType("report").job();
  private static final int TICKS = 8;

  /** Among them: jumps at midnight, of half an hour, of two hours and of a whole day. */
  private static final List<ZoneId> ZONES =
      Stream.of(
              "Europe/Brussels",
              "America/New_York",
              "America/Havana",
              "America/Sao_Paulo",
              "America/St_Johns",
              "Australia/Lord_Howe",
              "Antarctica/Troll",
              "Pacific/Apia",
              "Pacific/Chatham")
          .map(ZoneId::of)
          .toList();

  @Property(tries = 500)
  void ticksAroundAJumpOfTheClocksAreTheModels(@ForAll Random random) {
    ZoneId zone = ZONES.get(random.nextInt(ZONES.size()));
    Instant jump = zone.getRules().nextTransition(someTime(random)).getInstant();
    Instant time =
        jump.plusMillis(
            500L * random.nextInt(-4, 2) * List.of(1, 600, 3600, 40_000).get(random.nextInt(4)));
    check(new CronModel(random, true), zone, time);
  }

  @Property(tries = 1000)
  void ticksOnTheCalendarAreTheModels(@ForAll Random random) {
    check(new CronModel(random, false), ZONES.get(random.nextInt(ZONES.size())), someTime(random));
  }

  private static void check(CronModel model, ZoneId zone, Instant time) {
    String expression = model.expression();
    List<Instant> expected = model.ticksAfter(time, zone, TICKS);
    if (expected.isEmpty()) {
      assertThatIllegalArgumentException()
          .as(expression)
          .isThrownBy(() -> Schedule.cron("s", expression, zone, JOB));
    } else {
      Schedule schedule = Schedule.cron("s", expression, zone, JOB);
      assertThat(
              Stream.iterate(schedule.nextAfter(time), schedule::nextAfter).limit(TICKS).toList())
          .as("\"%s\" in %s after %s", expression, zone, time)
          .isEqualTo(expected);
    }
  }

  /** In years when each of the zones still had jumps to come. */
  private static Instant someTime(Random random) {
    return Instant.parse("2010-01-01T00:00:00Z")
        .plusMillis(random.nextLong(ofDays(8 * 365).toMillis()));
  }
}
