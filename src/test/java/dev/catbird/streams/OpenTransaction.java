package dev.catbird.streams;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A connection whose transactions end at random, and which says what each one committed. */
final class OpenTransaction<T> {
  private final Connection connection;
  private final List<T> written = new ArrayList<>();

  OpenTransaction(Connection connection) {
    this.connection = connection;
  }

  Connection connection() {
    return connection;
  }

  void wrote(T item) {
    written.add(item);
  }

  /** Commits, rolls back or stays open. */
  List<T> maybeEnd(Random random) throws SQLException {
    int choice = random.nextInt(10);
    if (choice == 0) {
      connection.rollback();
      written.clear();
    }
    return choice >= 6 ? commit() : List.of();
  }

  List<T> commit() throws SQLException {
    connection.commit();
    List<T> committed = List.copyOf(written);
    written.clear();
    return committed;
  }
}
