package dev.catbird.schedules;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random cron expression with its meaning, which finds ticks by trying every day and time. */
final class CronModel {
  /** A field's text, and the values that it stands for. */
  private record Field<T>(String text, Predicate<T> matches) {
    boolean isOpen() {
      return text.equals("*") || text.equals("?");
    }
  }

  private final Random random;
  private final int second;
  private final Field<Integer> minutes;
  private final Field<Integer> hours;
  private final Field<LocalDate> days;
  private final Field<Integer> months;
  private final Field<LocalDate> weekdays;

  /** With {@code everyDay}, only the time is restricted, so that ticks meet the zone's jumps. */
  CronModel(Random random, boolean everyDay) {
    this.random = random;
    second = random.nextBoolean() ? 0 : random.nextInt(60);
    minutes = numbers(0, 59, String::valueOf);
    hours = numbers(0, everyDay && random.nextBoolean() ? 3 : 23, 23, String::valueOf);
    days = everyDay || random.nextBoolean() ? anyDay() : days();
    months =
        everyDay || random.nextBoolean()
            ? new Field<>("*", month -> true)
            : numbers(1, 12, month -> spell(month, Month.of(month)));
    weekdays = everyDay || random.nextBoolean() ? anyDay() : weekdays();
  }

  String expression() {
    return (second == 0 ? "" : second + " ")
        + String.join(
            " ", minutes.text(), hours.text(), days.text(), months.text(), weekdays.text());
  }

  /** The first ticks after a time; none if the calendar's whole cycle of 28 years has none. */
  List<Instant> ticksAfter(Instant time, ZoneId zone, int count) {
    NavigableSet<Instant> ticks = new TreeSet<>();
    LocalDate first = time.atZone(zone).toLocalDate().minusDays(1);
    // A day further than needed, since a repeated hour can reach back over midnight.
    int daysWithEnough = 0;
    for (LocalDate day = first;
        daysWithEnough < 2 && (!ticks.isEmpty() || day.isBefore(first.plusYears(30)));
        day = day.plusDays(1)) {
      if (matches(day)) {
        for (int minute = 0; minute < 24 * 60; minute++) {
          if (hours.matches().test(minute / 60) && minutes.matches().test(minute % 60)) {
            instants(day.atTime(minute / 60, minute % 60, second), zone.getRules())
                .filter(time::isBefore)
                .forEach(ticks::add);
          }
        }
      }
      daysWithEnough += ticks.size() >= count ? 1 : 0;
    }
    return ticks.stream().limit(count).toList();
  }

  private Stream<Instant> instants(LocalDateTime local, ZoneRules rules) {
    List<ZoneOffset> offsets = rules.getValidOffsets(local);
    if (IntStream.range(0, 24).boxed().allMatch(hours.matches())) {
      return offsets.stream().map(local::toInstant);
    }
    return Stream.of(
        offsets.isEmpty()
            ? rules.getTransition(local).getInstant()
            : local.toInstant(offsets.get(0)));
  }

  private boolean matches(LocalDate day) {
    Predicate<LocalDate> either = days.matches().or(weekdays.matches());
    Predicate<LocalDate> both = days.matches().and(weekdays.matches());
    return months.matches().test(day.getMonthValue())
        && (days.isOpen() || weekdays.isOpen() ? both : either).test(day);
  }

  private Field<LocalDate> anyDay() {
    return new Field<>(random.nextBoolean() ? "*" : "?", day -> true);
  }

  private Field<LocalDate> days() {
    if (random.nextInt(4) == 0) {
      return new Field<>("L", day -> day.getDayOfMonth() == day.lengthOfMonth());
    }
    Field<Integer> numbers = numbers(1, 31, String::valueOf);
    return new Field<>(numbers.text(), day -> numbers.matches().test(day.getDayOfMonth()));
  }

  private Field<LocalDate> weekdays() {
    int weekday = random.nextInt(8);
    int nth = 1 + random.nextInt(5);
    Predicate<LocalDate> isWeekday = day -> day.getDayOfWeek() == dayOfWeek(weekday);
    Field<Integer> numbers = numbers(0, 7, number -> spell(number, dayOfWeek(number)));
    return switch (random.nextInt(5)) {
      case 0 ->
          new Field<>(
              weekday + "L", isWeekday.and(day -> day.plusWeeks(1).getMonth() != day.getMonth()));
      case 1 ->
          new Field<>(
              spell(weekday, dayOfWeek(weekday)) + "#" + nth,
              isWeekday.and(day -> (day.getDayOfMonth() + 6) / 7 == nth));
      default ->
          new Field<>(
              numbers.text(),
              day ->
                  IntStream.rangeClosed(0, 7)
                      .anyMatch(
                          n -> dayOfWeek(n) == day.getDayOfWeek() && numbers.matches().test(n)));
    };
  }

  private Field<Integer> numbers(int least, int most, IntFunction<String> spell) {
    return numbers(least, most, most, spell);
  }

  /** Values up to {@code highest} are named, in a field that goes up to {@code most}. */
  private Field<Integer> numbers(int least, int highest, int most, IntFunction<String> spell) {
    int from = least + random.nextInt(highest - least);
    int to = from + 1 + random.nextInt(highest - from);
    int step = 2 + random.nextInt(most / 2);
    // "SUN-SUN" would not say whether it is one day or all.
    String range = (to - from == 7 ? from + "-" + to : spell.apply(from) + "-" + spell.apply(to));
    return switch (random.nextInt(7)) {
      case 0 -> new Field<>("*", n -> true);
      case 1 -> new Field<>("*/" + step, n -> (n - least) % step == 0);
      case 2 -> new Field<>(range, n -> from <= n && n <= to);
      case 3 ->
          new Field<>(range + "/" + step, n -> from <= n && n <= to && (n - from) % step == 0);
      case 4 -> new Field<>(spell.apply(to) + "," + spell.apply(from), n -> n == from || n == to);
      case 5 -> new Field<>(spell.apply(from), n -> n == from);
      default -> new Field<>(spell.apply(to), n -> n == to);
    };
  }

  private String spell(int number, Enum<?> name) {
    String letters = name.name().substring(0, 3);
    return List.of(String.valueOf(number), letters, letters.toLowerCase(Locale.ROOT))
        .get(random.nextInt(3));
  }

  private static DayOfWeek dayOfWeek(int number) {
    return DayOfWeek.SUNDAY.plus(number);
  }
}
