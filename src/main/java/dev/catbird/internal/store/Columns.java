package dev.catbird.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Turns lists into array parameters, and reads the column types that JDBC makes awkward. */
final class Columns {
  private Columns() {}

  static <T> long[] longs(Collection<T> rows, ToLongFunction<T> column) {
    return rows.stream().mapToLong(column).toArray();
  }

  static long[] longs(Collection<Long> values) {
    return longs(values, Long::longValue);
  }

  static <T> int[] ints(Collection<T> rows, ToIntFunction<T> column) {
    return rows.stream().mapToInt(column).toArray();
  }

  static <T> boolean[] booleans(List<T> rows, Predicate<T> column) {
    boolean[] values = new boolean[rows.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = column.test(rows.get(i));
    }
    return values;
  }

  static <T> String[] texts(Collection<T> rows, Function<T, @Nullable String> column) {
    return rows.stream().map(column).toArray(String[]::new);
  }

  /** An array that is empty if no row has a value: {@code unnest} pads it with nulls for free. */
  static <T, V> V[] sparse(List<T> rows, Function<T, @Nullable V> column, IntFunction<V[]> array) {
    V[] values = array.apply(0);
    for (int i = 0; i < rows.size(); i++) {
      V value = column.apply(rows.get(i));
      if (value != null) {
        values = values.length == 0 ? array.apply(rows.size()) : values;
        values[i] = value;
      }
    }
    return values;
  }

  /** As {@link #sparse}, with true or null for each row. */
  static <T> Boolean[] flags(List<T> rows, Predicate<T> flag) {
    return sparse(rows, row -> flag.test(row) ? true : null, Boolean[]::new);
  }

  static List<Long> readLongs(ResultSet row, int column) throws SQLException {
    return List.of((Long[]) row.getArray(column).getArray());
  }

  static Instant readTime(ResultSet row, int column) throws SQLException {
    return row.getObject(column, OffsetDateTime.class).toInstant();
  }

  static @Nullable Instant readTimeOrNull(ResultSet row, int column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }
}
