package dev.catbird.faults;

import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import java.sql.Connection;
import java.util.List;

/** A table of the application's own, which shows whose transactions committed. */
record Ledger(String schema) {
  static Ledger create(TestDatabase db) {
    db.catbird();
    db.execute("CREATE TABLE ledger (entry text)");
    return new Ledger(db.schema());
  }

  void write(Connection tx, String entry) {
    Sql.execute(tx, "INSERT INTO " + Sql.quote(schema) + ".ledger VALUES (?)", entry);
  }

  List<String> entries(TestDatabase db) {
    return db.query(String.class, "SELECT entry FROM ledger");
  }
}
