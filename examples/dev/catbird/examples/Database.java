package dev.catbird.examples;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.cli.JdbcUrl;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server to try things on, and a schema name that nobody else uses. */
public final class Database implements AutoCloseable {
  private static final int POOL_SIZE = 16;

  private final @Nullable EmbeddedPostgres embedded;
  private final String jdbcUrl;
  private final HikariDataSource pool;
  private final String schema = "catbird_" + UUID.randomUUID().toString().substring(0, 8);

  private Database(String jdbcUrl, @Nullable EmbeddedPostgres embedded) {
    this.jdbcUrl = jdbcUrl;
    this.embedded = embedded;
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(jdbcUrl);
    config.setMaximumPoolSize(POOL_SIZE);
    this.pool = new HikariDataSource(config);
  }

  /** The server that {@code DATABASE_URL} names, or else an embedded one. */
  public static Database open() {
    return open(Map.of());
  }

  /** As {@link #open()}. The settings apply only if the server is the embedded one. */
  public static Database open(Map<String, String> serverSettings) {
    String url = System.getenv("DATABASE_URL");
    if (url != null && !url.isBlank()) {
      return new Database(JdbcUrl.from(url), null);
    }
    EmbeddedPostgres server = startEmbedded(serverSettings);
    return new Database(server.getJdbcUrl("postgres", "postgres"), server);
  }

  private static EmbeddedPostgres startEmbedded(Map<String, String> settings) {
    // The embedded server turns durability off by default, which would flatter every rate.
    EmbeddedPostgres.Builder builder =
        EmbeddedPostgres.builder()
            .setServerConfig("fsync", "on")
            .setServerConfig("synchronous_commit", "on");
    settings.forEach(builder::setServerConfig);
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The embedded PostgreSQL did not start. Set DATABASE_URL to use another server.", e);
    }
  }

  /** The server's JDBC URL, with the user and password in it. */
  public String jdbcUrl() {
    return jdbcUrl;
  }

  public HikariDataSource pool() {
    return pool;
  }

  /** The schema does not exist until it is migrated or created. Closing drops it. */
  public String schema() {
    return schema;
  }

  public boolean isEmbedded() {
    return embedded != null;
  }

  @Override
  public void close() {
    try (embedded;
        pool;
        Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
    } catch (SQLException | IOException e) {
      throw new IllegalStateException("Could not clean up schema " + schema, e);
    }
  }
}
