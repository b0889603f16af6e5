package dev.catbird.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** A table of payloads with only a primary key: the least that the server can be asked to keep. */
record BareTable(Schema schema) {
  private static final String CREATE =
      "CREATE TABLE %s.bare (id bigserial PRIMARY KEY, payload json NOT NULL)";
  private static final String INSERT = "INSERT INTO bare (payload) VALUES (?::json)";
  private static final String COPY = "COPY bare (payload) FROM STDIN";
  private static final String READ = "SELECT payload FROM bare";

  static BareTable create(Schema schema) throws SQLException {
    schema.server().execute(CREATE.formatted(schema.name()));
    return new BareTable(schema);
  }

  /**
   * Rows a second that one connection encodes and stores in batches, and then reads and decodes.
   */
  static JobRates rates(Arena arena, int rows, int batchSize, String text) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of());
        Connection connection = arena.catbird().pool().getConnection()) {
      create(run.schema());
      long start = run.startClock();
      copyAll(connection, rows, batchSize, text);
      double stored = Run.perSecond(rows, start, System.nanoTime());
      Tally tally = new Tally(rows);
      start = run.startClock();
      readAll(connection, batchSize, tally);
      tally.awaitAll();
      return new JobRates(stored, Run.perSecond(rows, start, System.nanoTime()));
    }
  }

  /** Rows a second that one connection commits, one after the other. */
  static double commitsInTurn(Arena arena, int rows) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of());
        Connection connection = arena.catbird().pool().getConnection()) {
      create(run.schema());
      long start = run.startClock();
      for (int number = 0; number < rows; number++) {
        insert(connection, Payload.of(number, 0, Payload.SMALL_TEXT).json());
      }
      return Run.perSecond(rows, start, System.nanoTime());
    }
  }

  /** The payloads have no character that COPY would need escaped. */
  private static void copyAll(Connection connection, int rows, int batchSize, String text)
      throws SQLException, IOException {
    for (int first = 0; first < rows; first += batchSize) {
      try (OutputStream copy =
          new PGCopyOutputStream(connection.unwrap(PGConnection.class), COPY)) {
        for (int number = first; number < Math.min(rows, first + batchSize); number++) {
          copy.write(Payload.of(number, 0, text).json().getBytes(UTF_8));
          copy.write('\n');
        }
      }
    }
  }

  private static void readAll(Connection connection, int batchSize, Tally tally)
      throws SQLException, IOException {
    // The driver fetches in batches only within a transaction.
    connection.setAutoCommit(false);
    try (PreparedStatement read = connection.prepareStatement(READ)) {
      read.setFetchSize(batchSize);
      try (ResultSet result = read.executeQuery()) {
        while (result.next()) {
          tally.record(Payload.parse(result.getString(1)));
        }
      }
    }
  }

  /** The connection has the schema as its search path. */
  static void insert(Connection connection, String json) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
      insert.setString(1, json);
      insert.executeUpdate();
    }
  }

  void requireRows(int rows) throws SQLException {
    schema.requireCount("bare", rows);
  }
}
