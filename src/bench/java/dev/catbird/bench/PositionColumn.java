package dev.catbird.bench;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * The stream's baseline, in plain JDBC: an {@code UPDATE} gives each committed message its
 * position. Publishing, positioning and reading each have a thread, and wake the next in memory, so
 * the workers are started before anything is published.
 */
final class PositionColumn implements JavaLibrary {
  static final Contender CONTENDER =
      new Contender(
          "position-column",
          "position column",
          () -> ChildProcess.java(PositionColumn.class),
          new UnsettledJobs(
              "cursors", "position", "position < (SELECT max(position) FROM $schema.messages)"),
          MaxJobs.ANY,
          Wakeups.SAME_PROCESS);

  /** The setting for the most messages that one statement positions or reads. */
  static final String PASS_SIZE = "passSize";

  // The indexes are partial, so that each version of a row enters only those that need it.
  private static final String CREATE =
      """
      CREATE TABLE messages (
        id bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000) PRIMARY KEY,
        position bigint,
        created_at timestamptz NOT NULL DEFAULT now(),
        topic text COLLATE "C" NOT NULL,
        payload json NOT NULL
      );
      CREATE INDEX ON messages (id) WHERE position IS NULL;
      CREATE INDEX ON messages (position) WHERE position IS NOT NULL;
      CREATE INDEX ON messages (topic, position) WHERE position IS NOT NULL;
      CREATE TABLE cursors (name text PRIMARY KEY, position bigint NOT NULL);
      INSERT INTO cursors VALUES ('bench', 0)
      """;

  // The table outgrows its statistics, and a plan made while it was empty would scan all of it.
  private static final String USE_INDEXES =
      "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off";

  // In the select list, unnest streams its rows; in FROM it would store them first.
  private static final String PUBLISH =
      "INSERT INTO messages (topic, payload) SELECT unnest(?::text[]), unnest(?::text[])::json";

  // It takes no lock, since only one thread gives positions here.
  private static final String POSITION =
      """
      UPDATE messages SET position = next.position
      FROM (SELECT ctid AS row_id,
                   ? + row_number() OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS position
            FROM messages WHERE position IS NULL ORDER BY id LIMIT ?) next
      WHERE messages.ctid = next.row_id
      """;

  private static final String READ =
      "SELECT position, topic, payload FROM messages WHERE position > ? ORDER BY position LIMIT ?";
  private static final String ACKNOWLEDGE = "UPDATE cursors SET position = ? WHERE name = 'bench'";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectWriter ENCODER = JSON.writerFor(Payload.class);
  private static final ObjectReader DECODER = JSON.readerFor(Payload.class);

  private DataSource pool;
  private int topics;
  private int passSize;
  private Stage positioner;
  private Stage reader;

  @Override
  public int poolSize() {
    return 3;
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings)
      throws SQLException {
    this.pool = pool;
    topics = settings.getOrDefault(Topics.COUNT, 0);
    passSize = settings.get(PASS_SIZE);
    try (Connection connection = pool.getConnection()) {
      execute(connection, CREATE);
    }
  }

  @Override
  public void enqueue(Payload payload) {
    enqueueAll(List.of(payload));
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    try (Connection connection = pool.getConnection();
        PreparedStatement publish = connection.prepareStatement(PUBLISH)) {
      String[] names = new String[payloads.size()];
      String[] bodies = new String[payloads.size()];
      for (int i = 0; i < names.length; i++) {
        names[i] = Topics.of(payloads.get(i).number(), topics);
        bodies[i] = ENCODER.writeValueAsString(payloads.get(i));
      }
      publish.setObject(1, names);
      publish.setObject(2, bodies);
      publish.executeUpdate();
    } catch (SQLException | JsonProcessingException e) {
      throw new IllegalStateException("The baseline could not publish.", e);
    }
    positioner.wake();
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) throws SQLException {
    reader = new Stage(connect(), (connection, after) -> read(connection, after, handler));
    positioner = new Stage(connect(), this::position);
  }

  private long position(Connection connection, long after) throws SQLException {
    try (PreparedStatement position = connection.prepareStatement(POSITION)) {
      position.setLong(1, after);
      position.setInt(2, passSize);
      int given = position.executeUpdate();
      if (given > 0) {
        reader.wake();
      }
      return after + given;
    }
  }

  private long read(Connection connection, long after, Consumer<Payload> handler)
      throws SQLException, IOException {
    long last = after;
    try (PreparedStatement read = connection.prepareStatement(READ)) {
      read.setLong(1, after);
      read.setInt(2, passSize);
      try (ResultSet rows = read.executeQuery()) {
        while (rows.next()) {
          last = rows.getLong(1);
          handler.accept(DECODER.readValue(rows.getBytes(3)));
        }
      }
    }
    if (last > after) {
      try (PreparedStatement acknowledge = connection.prepareStatement(ACKNOWLEDGE)) {
        acknowledge.setLong(1, last);
        acknowledge.executeUpdate();
      }
    }
    return last;
  }

  private Connection connect() throws SQLException {
    Connection connection = pool.getConnection();
    execute(connection, USE_INDEXES);
    return connection;
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void stop() {
    positioner.stop();
    reader.stop();
  }
}
