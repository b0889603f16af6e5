package dev.catbird.streams;

import dev.catbird.stream.Message;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import java.sql.Connection;
import java.util.List;

/** A table of the application's own, with no constraint that would hide a doubled message. */
record Projection(String schema) {
  static Projection create(TestDatabase db) {
    db.catbird();
    db.execute("CREATE TABLE projected (number int, id serial)");
    return new Projection(db.schema());
  }

  void add(List<Message> messages, Connection tx) {
    for (int number : StreamFixture.numbers(messages)) {
      Sql.execute(tx, "INSERT INTO " + schema + ".projected VALUES (?)", number);
    }
  }

  List<Integer> numbers(TestDatabase db) {
    return db.query(Integer.class, "SELECT number FROM projected ORDER BY id");
  }
}
