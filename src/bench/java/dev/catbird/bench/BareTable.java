package dev.catbird.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A table of payloads with only a primary key: the least that the server can be asked to keep. */
record BareTable(Schema schema) {
  private static final String CREATE =
      "CREATE TABLE %s.bare (id bigserial PRIMARY KEY, payload json NOT NULL)";
  private static final String INSERT = "INSERT INTO bare (payload) VALUES (?::json)";
  private static final ObjectMapper JSON = new ObjectMapper();

  static BareTable create(Schema schema) throws SQLException {
    schema.server().execute(CREATE.formatted(schema.name()));
    return new BareTable(schema);
  }

  static String json(Payload payload) throws IOException {
    return JSON.writeValueAsString(payload);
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
