package dev.catbird.support;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * The one server with logical replication that a test JVM shares. Slots belong to the whole server,
 * so each test needs its own names. It stops by itself when the JVM ends.
 */
public final class LogicalServer {
  private static final EmbeddedPostgres SERVER = start();

  private LogicalServer() {}

  public static String jdbcUrl() {
    return jdbcUrl("postgres");
  }

  public static String jdbcUrl(String database) {
    return SERVER.getJdbcUrl("postgres", database);
  }

  public static int port() {
    return SERVER.getPort();
  }

  private static EmbeddedPostgres start() {
    try {
      return EmbeddedPostgres.builder().setServerConfig("wal_level", "logical").start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
