package dev.catbird.relay;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.DatabaseException;
import dev.catbird.internal.store.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/**
 * Hears of commits by logical replication. The slot is temporary: the table is the record, so the
 * server need keep no WAL for a relay that is away.
 */
final class WalBell implements Bell {
  private static final String SLOT_EXISTS = "42710";
  private static final String NOT_ALLOWED = "42501";
  private static final long STANDING_BY = TimeUnit.SECONDS.toNanos(2);

  private final Cdc cdc;
  private final Runnable ring;
  private final Audience audience;
  private volatile @Nullable Connection connection;
  private volatile boolean closed;
  private @Nullable WalStream stream;

  WalBell(Cdc cdc, Runnable ring, Audience audience) {
    this.cdc = cdc;
    this.ring = ring;
    this.audience = audience;
  }

  /** Throws unless this user may replicate. */
  static void verify(Cdc cdc) {
    try {
      connect(cdc).close();
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  @Override
  public long run() {
    try {
      if (stream == null) {
        stream = open();
        // Rows that were committed before the slot existed are not replicated.
        ring.run();
      } else {
        hear(stream.next());
      }
      return 0;
    } catch (SQLException e) {
      stream = null;
      abort();
      // One process that hears is enough: the jobs that it makes go to all.
      if (closed || SLOT_EXISTS.equals(e.getSQLState())) {
        return STANDING_BY;
      }
      throw explain(e);
    }
  }

  @Override
  public void close() {
    closed = true;
    abort();
  }

  private WalStream open() throws SQLException {
    Connection opened = connect(cdc);
    connection = opened;
    if (closed) {
      abort();
    }
    return new WalStream(opened, cdc);
  }

  private void hear(char tag) {
    if (tag == 'C') {
      ring.run();
    }
    String type =
        switch (tag) {
          case 'B' -> "begin";
          case 'C' -> "commit";
          case 'I' -> "insert";
          default -> "other";
        };
    audience.tell(to -> to.onWalMessage(type));
  }

  private void abort() {
    Connection held = connection;
    try {
      if (held != null) {
        held.abort(Runnable::run);
      }
    } catch (SQLException e) {
      audience.error("replication", e);
    }
  }

  private static Connection connect(Cdc cdc) throws SQLException {
    Properties properties = new Properties();
    PGProperty.REPLICATION.set(properties, "database");
    PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
    PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "14");
    // Checked first, because the driver's own refusal quotes the URL with its password.
    if (Driver.parseURL(cdc.jdbcUrl(), properties) == null) {
      throw new CatbirdException("The URL for CDC is not a valid JDBC URL of PostgreSQL.");
    }
    return Objects.requireNonNull(new Driver().connect(cdc.jdbcUrl(), properties));
  }

  private static DatabaseException explain(SQLException e) {
    String fix =
        NOT_ALLOWED.equals(e.getSQLState())
            ? " Run ALTER ROLE … WITH REPLICATION for the relay's user, or grant it your provider's replication role."
            : "";
    return new DatabaseException("CDC failed. " + SqlErrors.describe(e) + fix, e);
  }
}
