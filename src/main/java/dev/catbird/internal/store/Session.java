package dev.catbird.internal.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection for the length of one piece of work. A transaction of our own is begun and ended in
 * SQL that travels with the statements, which saves round trips and leaves no setting behind.
 */
public final class Session {
  /** Reads the current row. */
  @FunctionalInterface
  public interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** SQL that is sent in the same round trip as a statement, and how many results come before. */
  static final class Frame {
    static final Frame NONE = new Frame("", 0, "");

    private final String before;
    private final int resultsBefore;
    private final String after;
    private final Map<String, String> framed = new ConcurrentHashMap<>();

    Frame(String before, int resultsBefore, String after) {
      this.before = before;
      this.resultsBefore = resultsBefore;
      this.after = after;
    }

    private String around(String sql) {
      return framed.computeIfAbsent(sql, text -> before + text + after);
    }
  }

  private final Connection connection;
  private final Schema schema;
  private final Frame later;
  private Frame next;

  Session(Connection connection, Schema schema, Frame first, Frame later) {
    this.connection = connection;
    this.schema = schema;
    this.next = first;
    this.later = later;
  }

  Session(Connection connection, Schema schema, Frame each) {
    this(connection, schema, each, each);
  }

  public Schema schema() {
    return schema;
  }

  public Connection connection() {
    return connection;
  }

  /** This session for a statement that needs neither our planner settings nor our isolation. */
  Session bare() {
    return next == later ? new Session(connection, schema, Frame.NONE) : this;
  }

  /** This session for a function that brings its own planner settings. */
  Session unplanned() {
    return next == PlannerSettings.BORROWED ? bare() : this;
  }

  /** Runs work in the transaction that this session's first frame begins, and commits it. */
  <T> T committing(String commit, Function<Session, T> work) {
    T result = work.apply(this);
    if (next == later) {
      execute(commit);
    }
    return result;
  }

  public <T> List<T> list(String sql, Row<T> row, @Nullable Object... arguments) {
    Frame frame = next;
    next = later;
    try (PreparedStatement statement =
        connection.prepareStatement(frame.around(schema.qualify(sql)))) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      // With the pool's own fetch size, the driver would ask for more rows after our COMMIT.
      statement.setFetchSize(0);
      statement.execute();
      for (int i = 0; i < frame.resultsBefore; i++) {
        statement.getMoreResults();
      }
      List<T> rows = new ArrayList<>();
      try (ResultSet results = statement.getResultSet()) {
        while (results != null && results.next()) {
          rows.add(row.read(results));
        }
      }
      return rows;
    } catch (SQLException e) {
      throw SqlErrors.translate(e, schema);
    }
  }

  public <T> Optional<T> first(String sql, Row<T> row, @Nullable Object... arguments) {
    return list(sql, row, arguments).stream().findFirst();
  }

  public <T> T one(String sql, Row<T> row, @Nullable Object... arguments) {
    return list(sql, row, arguments).get(0);
  }

  public boolean test(String sql, @Nullable Object... arguments) {
    return one(sql, row -> row.getBoolean(1), arguments);
  }

  List<Long> longs(String sql, @Nullable Object... arguments) {
    return list(sql, row -> row.getLong(1), arguments);
  }

  public void execute(String sql, @Nullable Object... arguments) {
    list(sql, row -> true, arguments);
  }
}
