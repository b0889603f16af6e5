package dev.catbird.job.internal;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.catbird.error.internal.Require;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A cron expression in a time zone. The library matches wall-clock times; the zone's jumps are
 * ours.
 */
public final class CronTiming implements Timing {
  private static final CronParser PARSER =
      new CronParser(
          CronDefinitionBuilder.defineCron()
              .withSeconds()
              .withValidRange(0, 59)
              .withStrictRange()
              .and()
              .withMinutes()
              .withValidRange(0, 59)
              .withStrictRange()
              .and()
              .withHours()
              .withValidRange(0, 23)
              .withStrictRange()
              .and()
              .withDayOfMonth()
              .supportsL()
              .withValidRange(1, 31)
              .withStrictRange()
              .and()
              .withMonth()
              .withValidRange(1, 12)
              .withStrictRange()
              .and()
              .withDayOfWeek()
              .withValidRange(0, 7)
              .withMondayDoWValue(1)
              .withIntMapping(7, 0)
              .supportsL()
              .supportsHash()
              .and()
              .instance());

  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@YEARLY",
          "0 0 1 1 *",
          "@ANNUALLY",
          "0 0 1 1 *",
          "@MONTHLY",
          "0 0 1 * *",
          "@WEEKLY",
          "0 0 * * 0",
          "@DAILY",
          "0 0 * * *",
          "@MIDNIGHT",
          "0 0 * * *",
          "@HOURLY",
          "0 * * * *");

  private final String expression;
  private final ZoneId zone;
  private final ExecutionTime matches;
  private final boolean everyHour;

  public CronTiming(String expression, ZoneId zone) {
    this.expression =
        Require.name(
            "The cron expression",
            Require.present("The cron expression", expression).strip().replaceAll("\\s+", " "));
    this.zone = Require.present("The time zone", zone);
    String text = this.expression.toUpperCase(Locale.ROOT);
    List<String> fields =
        new ArrayList<>(List.of(NICKNAMES.getOrDefault(text, text).split(" ", -1)));
    if (fields.size() == 5) {
      fields.add(0, "0");
    }
    if (fields.size() != 6) {
      throw refused(
          "must have five fields, or six with the seconds first, or be a name such as @daily",
          null);
    }
    for (int day : new int[] {3, 5}) {
      fields.set(day, fields.get(day).equals("?") ? "*" : fields.get(day));
    }
    // The library reads SUN as 7, also where it starts a range.
    fields.set(5, fields.get(5).replace("SUN-SUN", "SUN").replace("SUN-", "0-"));
    if (fields.get(5).equals("L")) {
      throw refused("has an L without its day of the week, such as 5L for the last Friday", null);
    }
    this.everyHour = Set.of("*", "*/1", "0-23").contains(fields.get(2));
    boolean fires;
    try {
      this.matches = ExecutionTime.forCron(PARSER.parse(String.join(" ", fields)).validate());
      fires = matches.nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC)).isPresent();
    } catch (RuntimeException e) {
      throw refused("is malformed: " + e.getMessage(), e);
    }
    if (!fires) {
      throw refused("never fires", null);
    }
  }

  public String expression() {
    return expression;
  }

  public ZoneId zone() {
    return zone;
  }

  /**
   * A time that the clocks skip ticks when they jump, and one that they repeat ticks the first
   * time. An expression for every hour just follows the clock.
   */
  @Override
  public Instant nextAfter(Instant time) {
    ZoneRules rules = zone.getRules();
    Instant from = time.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    ZoneOffset offset = rules.getOffset(time);
    ZoneOffsetTransition jump = rules.nextTransition(time);
    while (true) {
      LocalDateTime local = firstFrom(LocalDateTime.ofInstant(from, offset));
      Instant tick = local.toInstant(offset);
      if (jump == null || tick.isBefore(jump.getInstant())) {
        ZoneOffsetTransition repeat = rules.getTransition(local);
        if (everyHour || repeat == null || !offset.equals(repeat.getOffsetAfter())) {
          return tick;
        }
        from = repeat.getDateTimeBefore().toInstant(offset);
      } else if (!everyHour && jump.isGap() && local.isBefore(jump.getDateTimeAfter())) {
        return jump.getInstant();
      } else {
        from = jump.getInstant();
        offset = jump.getOffsetAfter();
        jump = rules.nextTransition(from);
      }
    }
  }

  private LocalDateTime firstFrom(LocalDateTime time) {
    return matches
        .nextExecution(time.minusSeconds(1).atZone(ZoneOffset.UTC))
        .orElseThrow(() -> refused("does not fire after " + time, null))
        .toLocalDateTime();
  }

  private IllegalArgumentException refused(String why, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "The cron expression \"" + expression + "\" " + why + ".", cause);
  }

  @Override
  public String toString() {
    return expression + " in " + zone;
  }
}
