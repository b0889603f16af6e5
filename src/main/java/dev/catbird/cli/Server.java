package dev.catbird.cli;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** A PostgreSQL server that a URL names. Its text form has no credentials. */
final class Server {
  private static final int LOGIN_SECONDS = 15;

  private final String jdbcUrl;
  private final String description;

  /** Checks the URL, and connects to nothing. */
  Server(String url, Secrets secrets) {
    this.jdbcUrl = JdbcUrl.from(url);
    Properties parts = Driver.parseURL(jdbcUrl, null);
    // An @ in these places is the rest of a password that had a / or ? in it.
    if (parts == null || (PGProperty.PG_HOST.getOrDefault(parts) + parts.keySet()).contains("@")) {
      throw new IllegalArgumentException(
          "The database URL is malformed. Write it like postgres://user@host:5432/database, with"
              + " any password after the user and a colon, and its / ? @ % percent-encoded.");
    }
    secrets.add(parts.getProperty("password", ""));
    this.description =
        "database \"%s\" at %s:%s"
            .formatted(
                PGProperty.PG_DBNAME.getOrDefault(parts),
                PGProperty.PG_HOST.getOrDefault(parts),
                PGProperty.PG_PORT.getOrDefault(parts));
  }

  /** Stands in where the library asks for a data source and connects to nothing. */
  static DataSource none() {
    return new PGSimpleDataSource();
  }

  String jdbcUrl() {
    return jdbcUrl;
  }

  /** Opens a pool, and fails at once if its first connection does. */
  HikariDataSource pool(int size) {
    HikariConfig config = new HikariConfig();
    config.setPoolName("catbird");
    config.setJdbcUrl(jdbcUrl);
    config.setDriverClassName(Driver.class.getName());
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(LOGIN_SECONDS));
    config.addDataSourceProperty("ApplicationName", "catbird");
    config.addDataSourceProperty("loginTimeout", String.valueOf(LOGIN_SECONDS));
    try {
      return new HikariDataSource(config);
    } catch (PoolInitializationException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      String why =
          cause.getCause() instanceof UnknownHostException
              ? "The host name is not known."
              : cause.getMessage();
      throw new Failure(Exit.UNREACHABLE, "Cannot connect to " + this + ": " + why);
    }
  }

  @Override
  public String toString() {
    return description;
  }
}
