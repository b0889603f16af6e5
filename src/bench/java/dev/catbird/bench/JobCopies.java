package dev.catbird.bench;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Multiplies the jobs in a schema by copying their rows, with new ids and earlier times. */
record JobCopies(Schema schema) {
  /** How far back the copies reach. It is within the default retention. */
  static final Duration HISTORY = Duration.ofDays(6);

  private static final List<String> TABLES =
      List.of("cb_job_results", "cb_messages", "cb_jobs", "cb_job_errors");

  private static final String COLUMNS =
      """
    SELECT string_agg(CASE
        WHEN attname IN ('id', 'job_id', 'message_id') THEN attname || ' + id_shift'
        WHEN atttypid = 'timestamptz'::regtype THEN attname || ' - time_shift'
        ELSE quote_ident(attname) END, ', ' ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped
    """;

  // UNLOGGED speeds up the copying, and makes no difference to reading. OFFSET 0 keeps each copy
  // together, so that rows lie in the order of their times, as they would have been written.
  private static final String COPY =
      """
    ALTER TABLE %1$s SET UNLOGGED;
    WITH original AS MATERIALIZED (SELECT * FROM %1$s ORDER BY id)
    INSERT INTO %1$s OVERRIDING SYSTEM VALUE
    SELECT copied.*
    FROM (SELECT n * %3$d::bigint AS id_shift, (%4$d - n) * interval '%5$d ms' AS time_shift
          FROM generate_series(1, %4$d - 1) AS n OFFSET 0) shifts,
    LATERAL (SELECT %2$s FROM original OFFSET 0) copied
    """;

  private static final String UNPACK =
      "SELECT %1$s.cb_unpack(ARRAY(SELECT packed[1] FROM %1$s.cb_job_results WHERE id < 0))";

  /** Leaves this many times as many jobs. */
  void multiplyBy(int factor) throws SQLException {
    Server server = schema.server();
    long ids = Long.parseLong(server.query("SELECT nextval('%s.cb_ids')".formatted(schema.name())));
    // A row for each job is the most that a list or a count can have to read.
    server.execute(UNPACK.formatted(schema.name()));
    List<String> statements = new ArrayList<>();
    for (String name : TABLES) {
      String table = schema.name() + "." + name;
      String columns = server.query(COLUMNS.formatted(table));
      statements.add(COPY.formatted(table, columns, ids, factor, HISTORY.toMillis() / factor));
    }
    statements.stream()
        .map(sql -> CompletableFuture.runAsync(() -> execute(sql)))
        .toList()
        .forEach(CompletableFuture::join);
    server.execute("SELECT setval('%s.cb_ids', %d)".formatted(schema.name(), ids * factor));
  }

  private void execute(String sql) {
    try {
      schema.server().execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException("The jobs could not be copied.", e);
    }
  }
}
