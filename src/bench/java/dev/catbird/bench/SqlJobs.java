package dev.catbird.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** Catbird's plain jobs, enqueued by its SQL function as a client in any language would. */
final class SqlJobs extends CatbirdJobs {
  private static final String ONE = "SELECT id FROM cb_enqueue(?, ?::json)";
  private static final String MANY =
      "SELECT job.id FROM unnest(?::text[]) payload, cb_enqueue(?, payload::json) job";

  private DataSource pool;

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    super.open(pool, schema, settings);
    this.pool = pool;
    catbird().declare(NO_OP);
  }

  @Override
  public void enqueue(Payload payload) {
    execute(ONE, NO_OP.name(), payload.json());
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    execute(MANY, payloads.stream().map(Payload::json).toArray(String[]::new), NO_OP.name());
  }

  private void execute(String sql, Object first, Object second) {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setObject(1, first);
      statement.setObject(2, second);
      statement.execute();
    } catch (SQLException e) {
      throw new IllegalStateException("The SQL function failed.", e);
    }
  }
}
