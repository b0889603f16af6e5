package dev.catbird.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.Sql;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** All rows of a connection's current schema, as a script that psql can also run. */
final class Dump {
  private static final String TAKEN = "-- Taken at ";
  private static final String FROM_STDIN = " FROM stdin;";
  private static final String END = "\\.";

  private static final String TABLES =
      """
      SELECT format('%I (%s)', relname, string_agg(quote_ident(attname), ', ' ORDER BY attnum))
      FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
      WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p')
        AND NOT relispartition AND relname <> 'cb_migration_history'
        AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
      GROUP BY relname ORDER BY relname""";

  private static final String SEQUENCES =
      """
      SELECT format('SELECT setval(%L, %s);', sequencename, last_value) FROM pg_sequences
      WHERE schemaname = current_schema() AND last_value IS NOT NULL ORDER BY sequencename""";

  private Dump() {}

  /** The connection must have one snapshot for its transaction. */
  static List<String> take(Connection tx, Instant now) throws SQLException, IOException {
    List<String> lines = new ArrayList<>(List.of(TAKEN + now));
    for (String table : tables(tx)) {
      StringWriter rows = new StringWriter();
      copy(tx)
          .copyOut(
              table.replaceFirst("(\\w+) \\((.*)\\)", "COPY (SELECT $2 FROM $1) TO stdout"), rows);
      assertThat(rows.toString()).as("Have Sample leave a row in %s", table).isNotEmpty();
      lines.add("TRUNCATE " + table.split(" ")[0] + ";");
      lines.add("COPY " + table + FROM_STDIN);
      lines.addAll(rows.toString().lines().toList());
      lines.add(END);
    }
    lines.addAll(Sql.query(tx, String.class, SEQUENCES));
    return lines;
  }

  /** Answers with the time at which it was taken. */
  static Instant load(Connection tx, List<String> script) throws SQLException, IOException {
    assertThat(script)
        .filteredOn(line -> line.endsWith(FROM_STDIN))
        .as("The stored rows do not fit the tables. %s", Recorded.ADVICE)
        .containsExactlyElementsOf(
            tables(tx).stream().map(table -> "COPY " + table + FROM_STDIN).toList());
    Iterator<String> lines = script.iterator();
    Instant taken = Instant.parse(lines.next().substring(TAKEN.length()));
    while (lines.hasNext()) {
      String statement = lines.next();
      if (statement.endsWith(FROM_STDIN)) {
        StringBuilder rows = new StringBuilder();
        for (String row = lines.next(); !row.equals(END); row = lines.next()) {
          rows.append(row).append('\n');
        }
        copy(tx).copyIn(statement, new StringReader(rows.toString()));
      } else {
        Sql.execute(tx, statement);
      }
    }
    return taken;
  }

  private static List<String> tables(Connection tx) {
    return Sql.query(tx, String.class, TABLES);
  }

  private static CopyManager copy(Connection tx) throws SQLException {
    return tx.unwrap(PGConnection.class).getCopyAPI();
  }
}
