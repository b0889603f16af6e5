package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Operations;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Costs, counted from the server's statistics for the session that does the work. */
class StreamCostTest extends StreamFixture {
  private static final String METER =
      """
      CREATE TABLE metered (buffers bigint);
      CREATE FUNCTION meter() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
      DECLARE
        buffers bigint := pg_stat_get_xact_blocks_fetched(TG_RELID);
      BEGIN
        INSERT INTO metered VALUES (CASE TG_WHEN WHEN 'BEFORE' THEN -buffers ELSE buffers END);
        RETURN NULL;
      END $$;
      CREATE TRIGGER before_pass BEFORE DELETE ON cb_unpositioned EXECUTE FUNCTION meter();
      CREATE TRIGGER after_pass AFTER DELETE ON cb_unpositioned EXECUTE FUNCTION meter()""";

  private static final String ROWS_READ =
      """
      SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
      WHERE relnamespace = ?::regnamespace""";

  // Each publishing statement leaves one dead row, so statements count here and not messages.
  @Test
  void givingPositionsCostsNoMoreWhileAnOldSnapshotIsHeld() throws SQLException {
    catbird();
    db.execute(METER);
    Connection report = db.begin();
    report.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.execute(report, "SELECT pg_current_xact_id()");
    long atFirst = buffersOfOnePass();

    Connection tx = db.begin();
    Operations inTransaction = catbird().on(tx);
    range(1, 3000).forEach(n -> inTransaction.publish("number", n));
    tx.commit();
    catbird().lastPosition();

    assertThat(db.queryLong("SELECT pg_relation_size('cb_unpositioned') / 8192")).isGreaterThan(20);
    assertThat(buffersOfOnePass()).isPositive().isLessThanOrEqualTo(atFirst + 3);
  }

  @Test
  void readingARareTopicOrPrefixTouchesOnlyItsOwnMessages() throws SQLException {
    catbird()
        .publishAll(
            range(1, 10_000).stream()
                .map(n -> NewMessage.of(n % 200 == 0 ? "order.rare.paid" : "order." + n % 100, n))
                .toList());
    catbird().lastPosition();

    Connection tx = db.begin();
    for (String pattern : List.of("order.rare.paid", "order.rare.#", "order.rare.*")) {
      long before = rowsRead(tx);
      assertThat(catbird().on(tx).readAfter(0, 100, pattern).messages()).hasSize(50);
      assertThat(rowsRead(tx) - before).as(pattern).isBetween(50L, 100L);
    }
  }

  private long buffersOfOnePass() {
    db.execute("DELETE FROM metered");
    publish(0, 0);
    return db.queryLong("SELECT sum(buffers)::bigint FROM metered");
  }

  private long rowsRead(Connection tx) {
    return Sql.query(tx, Long.class, ROWS_READ, db.schema()).get(0);
  }
}
