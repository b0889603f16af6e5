package dev.catbird.bench;

import java.util.Properties;

/** Where a run keeps its tables: as a JDBC URL for Java, and in parts for Node. */
record Address(
    String jdbcUrl,
    String schema,
    String host,
    String port,
    String database,
    String user,
    String password,
    String sslMode) {

  static Address of(String jdbcUrl, String schema) {
    Properties parts = org.postgresql.Driver.parseURL(jdbcUrl, null);
    return new Address(
        jdbcUrl,
        schema,
        parts.getProperty("PGHOST"),
        parts.getProperty("PGPORT"),
        parts.getProperty("PGDBNAME"),
        parts.getProperty("user", System.getProperty("user.name")),
        parts.getProperty("password", ""),
        parts.getProperty("sslmode", "disable"));
  }
}
