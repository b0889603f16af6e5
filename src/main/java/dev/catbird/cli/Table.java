package dev.catbird.cli;

import static java.util.stream.Collectors.joining;

import dev.catbird.codec.Json;
import dev.catbird.job.Count;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Columns for people to read. A long cell is cut; {@code --json} has it whole. */
final class Table<T> {
  private static final int WIDEST = 80;

  private final Map<String, Function<T, Object>> columns = new LinkedHashMap<>();

  Table<T> column(String title, Function<T, Object> value) {
    columns.put(title, value);
    return this;
  }

  List<String> lines(List<T> items) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.copyOf(columns.keySet()));
    for (T item : items) {
      rows.add(columns.values().stream().map(value -> cut(cell(value.apply(item)))).toList());
    }
    return align(rows);
  }

  static List<String> align(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], width(row.get(i))));
    }
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - width(row.get(i))))
                    .collect(joining("  "))
                    .stripTrailing())
        .toList();
  }

  /** A value as people read it, on one line and harmless. */
  static String cell(Object value) {
    if (value instanceof Optional<?> optional) {
      return optional.map(Table::cell).orElse("-");
    }
    if (value instanceof OptionalLong number) {
      return number.isPresent() ? cell(number.getAsLong()) : "-";
    }
    if (value instanceof Collection<?> items) {
      return items.isEmpty() ? "-" : items.stream().map(Table::cell).collect(joining(", "));
    }
    if (value instanceof Map<?, ?> map) {
      return cell(map.entrySet());
    }
    if (value instanceof Count count) {
      return (count.exact() ? "" : "~") + count.value();
    }
    if (value instanceof Instant time) {
      return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
    if (value instanceof Duration duration) {
      return Times.format(duration);
    }
    if (value instanceof Boolean yes) {
      return yes ? "yes" : "no";
    }
    return value instanceof Json ? Harmless.json(value) : Harmless.line(value.toString());
  }

  private static String cut(String cell) {
    return width(cell) <= WIDEST
        ? cell
        : cell.substring(0, cell.offsetByCodePoints(0, WIDEST - 3)) + "...";
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
