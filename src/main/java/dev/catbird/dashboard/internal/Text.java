package dev.catbird.dashboard.internal;

import dev.catbird.job.Count;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Limits;
import dev.catbird.job.Wait;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Numbers, times and states in words. */
public final class Text {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Text() {}

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Such as 950, 12.5k or 3M. */
  public static String compact(long value) {
    if (value < 1000) {
      return Long.toString(value);
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    int thousands = Math.min(3, (rounded.precision() - rounded.scale() - 1) / 3);
    return rounded.movePointLeft(3 * thousands).stripTrailingZeros().toPlainString()
        + " kMB".charAt(thousands);
  }

  /** An estimate is rounded, and marked. */
  public static String count(Count count) {
    return count.exact()
        ? number(count.value())
        : "~" + compact(BigDecimal.valueOf(count.value()).round(new MathContext(2)).longValue());
  }

  public static String plural(long amount, String noun) {
    return plural(new Count(amount, true), noun);
  }

  public static String plural(Count amount, String noun) {
    return count(amount)
        + " "
        + noun
        + (amount.value() == 1 ? "" : noun.endsWith("s") ? "es" : "s");
  }

  /** Its two largest units, such as "2h 10m". */
  public static String duration(Duration time) {
    if (time.toDays() > 0) {
      return units(time.toDays(), "d", time.toHoursPart(), "h");
    }
    if (time.toHours() > 0) {
      return units(time.toHours(), "h", time.toMinutesPart(), "m");
    }
    if (time.toMinutes() > 0) {
      return units(time.toMinutes(), "m", time.toSecondsPart(), "s");
    }
    return time.toSeconds() > 0 ? time.toSeconds() + "s" : Math.max(0, time.toMillis()) + "ms";
  }

  public static String seconds(Duration time) {
    return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString();
  }

  public static String time(Instant time) {
    return TIME.format(time);
  }

  public static String limits(Limits limits) {
    List<String> parts = new ArrayList<>();
    limits.globalConcurrency().ifPresent(jobs -> parts.add(number(jobs) + " at once"));
    limits.keyConcurrency().ifPresent(jobs -> parts.add(number(jobs) + " per key"));
    limits
        .rate()
        .ifPresent(jobs -> parts.add(number(jobs) + " per " + duration(limits.ratePeriod())));
    return parts.isEmpty() ? "no limits" : String.join(", ", parts);
  }

  /** As in addresses and class names. */
  public static String slug(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static String label(Enum<?> constant) {
    return constant.name().charAt(0) + slug(constant).substring(1).replace('-', ' ');
  }

  public static String clip(String text, int length) {
    if (text.length() <= length) {
      return text;
    }
    int end = Character.isLowSurrogate(text.charAt(length - 1)) ? length - 2 : length - 1;
    return text.substring(0, end) + "…";
  }

  /** An error's first line, without the package of its class. */
  public static String headline(String error) {
    return clip(error.lines().findFirst().orElse(""), 300)
        .replaceFirst("^([a-z_][a-z0-9_]*\\.)+(?=[A-Z])", "");
  }

  /** What a job waits for, in a few words; empty if nothing. */
  public static String waits(JobStatus job) {
    List<Wait> waits = job.waitsFor();
    if (waits.isEmpty()) {
      return "";
    }
    if (waits.get(0) instanceof Wait.ForKey key) {
      return "key " + key.key();
    }
    if (waits.get(0) instanceof Wait.ForFailure) {
      return "its workflow to fail";
    }
    if (waits.get(waits.size() - 1) instanceof Wait.ForSignal signal) {
      return (waits.size() > 1 ? plural(waits.size() - 1L, "job") + " and " : "")
          + "signal "
          + signal.name();
    }
    return plural(waits.size(), "job");
  }

  private static String units(long large, String largeUnit, long small, String smallUnit) {
    return large + largeUnit + (small == 0 ? "" : " " + small + smallUnit);
  }
}
