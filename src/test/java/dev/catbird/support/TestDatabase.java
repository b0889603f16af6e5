package dev.catbird.support;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Storage;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a schema, a pool and a Catbird of its own, and closes what the test opened, last
 * first.
 *
 * <pre>{@code
 * @RegisterExtension final TestDatabase db = new TestDatabase();
 * }</pre>
 *
 * <p>Where JUnit's extensions do not run, as in a jqwik property, use try-with-resources.
 */
public final class TestDatabase implements BeforeEachCallback, AfterEachCallback, AutoCloseable {
  // Small, so that the classes that run at once fit a server's default of 100 connections.
  private static final int POOL_SIZE = 8;

  private static final String CLOCK =
      """
      CREATE OR REPLACE FUNCTION cb_now() RETURNS timestamptz LANGUAGE sql STABLE
      AS $$ SELECT statement_timestamp() + %d * interval '1 millisecond' $$""";

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private final Deque<String> schemas = new ConcurrentLinkedDeque<>();
  private final String schema = newSchema("");
  private final LogCapture logs = new LogCapture();
  private final String jdbcUrl;
  private HikariDataSource pool;
  private Connection own;
  private Catbird catbird;
  private Storage storage =
      Optional.ofNullable(System.getProperty("catbird.test.storage"))
          .map(Storage::valueOf)
          .orElse(null);
  private Duration clockOffset = Duration.ZERO;

  public TestDatabase() {
    this(TestServer.jdbcUrl());
  }

  /** On a server other than the shared one. */
  public TestDatabase(String jdbcUrl) {
    this.jdbcUrl = jdbcUrl;
  }

  /** A Catbird on {@link #pool}. The first call migrates the schema. */
  public synchronized Catbird catbird() {
    if (catbird == null) {
      catbird = newCatbird(pool());
      catbird.migrate();
    }
    return catbird;
  }

  /**
   * A further Catbird on this test's schema, which it does not migrate. It shares no memory with
   * the others, and so stands for another process.
   */
  public Catbird newCatbird(DataSource dataSource) {
    Catbird.Builder builder = Catbird.builder(dataSource).withSchema(schema);
    return closeLater((storage == null ? builder : builder.withStorage(storage)).build());
  }

  /** In place of the mode that the system property {@code catbird.test.storage} names, if any. */
  public TestDatabase withStorage(Storage storage) {
    this.storage = storage;
    return this;
  }

  /** Starts a runtime. When the test ends, handlers that are still running are interrupted. */
  public CatbirdRuntime start(RuntimeBuilder builder) {
    CatbirdRuntime runtime = builder.start();
    closeLater(runtime::shutdownNow);
    return runtime;
  }

  /** Moves the clock that the library reads, for this schema alone. Calls add up. */
  public synchronized void advanceClock(Duration by) {
    catbird();
    clockOffset = clockOffset.plus(by);
    execute(CLOCK.formatted(clockOffset.toMillis()));
  }

  /** The time on the clock that the library reads. */
  public Instant now() {
    catbird();
    return query(OffsetDateTime.class, "SELECT cb_now()").get(0).toInstant();
  }

  /** This test's schema name. The schema does not exist until it is migrated or created. */
  public String schema() {
    return schema;
  }

  /** A further schema name that ends in {@code suffix}, dropped after the test. */
  public String newSchema(String suffix) {
    String name = "test_" + UUID.randomUUID().toString().substring(0, 8) + suffix;
    schemas.add(name);
    return name;
  }

  public synchronized HikariDataSource pool() {
    if (pool == null) {
      pool = newPool(config -> {});
    }
    return pool;
  }

  /** A further pool. Its sessions have this test's schema name as their application name. */
  public HikariDataSource newPool(Consumer<HikariConfig> settings) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(jdbcUrl);
    config.setMaximumPoolSize(POOL_SIZE);
    config.setMinimumIdle(0);
    config.addDataSourceProperty("ApplicationName", schema);
    settings.accept(config);
    return closeLater(new HikariDataSource(config));
  }

  /** A connection outside the pool, with auto-commit off. */
  public Connection begin() throws SQLException {
    Connection connection = closeLater(DriverManager.getConnection(jdbcUrl));
    connection.setAutoCommit(false);
    return connection;
  }

  /** Runs SQL outside the pool, with this test's schema as the search path. */
  public synchronized void execute(String sql, Object... parameters) {
    Sql.execute(own(), sql, parameters);
  }

  /** The first column of a query, run as by {@link #execute}. */
  public synchronized <T> List<T> query(Class<T> type, String sql, Object... parameters) {
    return Sql.query(own(), type, sql, parameters);
  }

  /** The one {@code bigint} that a query returns. */
  public long queryLong(String sql, Object... parameters) {
    return query(Long.class, sql, parameters).get(0);
  }

  /** What this test, and the threads that it started, have logged. */
  public LogCapture logs() {
    return logs;
  }

  public <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    logs.start();
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    if (context.getExecutionException().isPresent()) {
      System.err.println("Log of " + context.getDisplayName() + ":\n" + logs);
    }
    close();
  }

  @Override
  public void close() throws Exception {
    AutoCloseable dropSchemas = this::dropSchemas;
    try (logs;
        dropSchemas) {
      closeOpened();
    }
  }

  // Recursive, so that one failure to close neither hides another nor leaves the rest open.
  private void closeOpened() throws Exception {
    AutoCloseable last = opened.poll();
    if (last != null) {
      AutoCloseable rest = this::closeOpened;
      try (rest) {
        last.close();
      }
    }
  }

  private synchronized void dropSchemas() throws SQLException {
    try (Connection connection = own()) {
      for (String name : schemas) {
        Sql.execute(connection, "DROP SCHEMA IF EXISTS " + Sql.quote(name) + " CASCADE");
      }
    }
  }

  private Connection own() {
    try {
      if (own == null || !own.isValid(0)) {
        own = DriverManager.getConnection(jdbcUrl);
        own.setSchema(schema);
      }
      return own;
    } catch (SQLException e) {
      throw new IllegalStateException("The test server cannot be reached", e);
    }
  }
}
