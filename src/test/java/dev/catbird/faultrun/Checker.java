package dev.catbird.faultrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.support.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Holds the processes' journals and the database's contents against every {@link Property}. */
final class Checker {
  private static final String PREPARE =
      """
      SET work_mem = '256MB';
      SET jit = off;
      CREATE TEMP TABLE journal (
        event text COLLATE "C", name text COLLATE "C", a bigint, b bigint, c bigint, d bigint);
      CREATE TEMP TABLE expected (load text COLLATE "C", trace text COLLATE "C")""";

  private static final String COUNTS =
      """
      SELECT trace || '=' || sum(total) FROM tally GROUP BY trace
      UNION ALL
      SELECT 'job:tick=' || count(*) FROM effects WHERE name = 'tick'
      UNION ALL
      SELECT 'outbox:rows=' || coalesce(sum(size), 0) FROM batches WHERE load = 'OUTBOX' AND committed
      UNION ALL
      SELECT 'page:' || reader || '=' || sum(count) FROM pages GROUP BY reader
      UNION ALL
      SELECT 'batch:' || outcome || CASE WHEN committed AND outcome = 'in doubt' THEN ', committed' ELSE '' END
             || '=' || count(*)
      FROM batches GROUP BY outcome, committed""";

  /**
   * @param objections a few examples for each property that does not hold
   * @param counts how much was checked, by trace
   */
  record Verdict(Map<Property, List<String>> objections, Map<String, Long> counts) {}

  private final Server server;
  private final Path directory;

  Checker(Server server, Path directory) {
    this.server = server;
    this.directory = directory;
  }

  static String script(String name) throws IOException {
    try (InputStream script = Checker.class.getResourceAsStream(name)) {
      return new String(script.readAllBytes(), UTF_8);
    }
  }

  Verdict check() throws IOException, SQLException {
    return checkAfter("SELECT");
  }

  /** Checks the history as this SQL leaves it, and then undoes that. */
  Verdict checkAfter(String tampering) throws IOException, SQLException {
    try (Connection connection = server.connect()) {
      Sql.execute(connection, PREPARE);
      // The journals first, so that the snapshot has all that they tell of.
      load(connection);
      Sql.execute(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ");
      Sql.execute(connection, tampering);
      Sql.execute(connection, script("history.sql"));
      Verdict verdict = new Verdict(new EnumMap<>(Property.class), new TreeMap<>());
      for (Property property : Property.values()) {
        // Materialized, or the limit would have the planner bet on finding a row soon.
        String sql = "WITH v AS MATERIALIZED (%s) SELECT to_json(v)::text FROM v LIMIT 5";
        List<String> found =
            Sql.query(connection, String.class, sql.formatted(property.violations()));
        if (!found.isEmpty()) {
          verdict.objections().put(property, found);
        }
      }
      for (String count : Sql.query(connection, String.class, COUNTS)) {
        verdict.counts().put(count.split("=")[0], Long.valueOf(count.split("=")[1]));
      }
      return verdict;
    }
  }

  private void load(Connection connection) throws IOException, SQLException {
    for (Load load : Load.values()) {
      for (String trace : load.traces()) {
        Sql.execute(connection, "INSERT INTO expected VALUES (?, ?)", load.name(), trace);
      }
    }
    CopyIn copy =
        connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY journal FROM STDIN");
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + Journal.SUFFIX)) {
      for (Path file : files) {
        byte[] rows = Files.readAllBytes(file);
        // A kill can cut the last row short.
        int whole = rows.length;
        while (whole > 0 && rows[whole - 1] != '\n') {
          whole--;
        }
        copy.writeToCopy(rows, 0, whole);
      }
    }
    copy.endCopy();
    Sql.execute(connection, "ANALYZE journal");
  }
}
