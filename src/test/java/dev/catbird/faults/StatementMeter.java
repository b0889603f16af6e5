package dev.catbird.faults;

import dev.catbird.support.TestDatabase;
import java.util.List;

/**
 * Counts the buffers that each claim and settlement reads. Triggers take the session's counters
 * before and after the statement, so the count is exact, and free of whatever else is running.
 */
final class StatementMeter {
  private static final String INSTALL =
      """
      CREATE TABLE metered (kind text, jobs bigint, buffers bigint);

      CREATE FUNCTION buffers_so_far() RETURNS bigint LANGUAGE sql AS $$
        SELECT sum(pg_stat_get_xact_blocks_fetched(id)) FROM unnest('%2$s'::oid[]) AS id $$;

      CREATE FUNCTION meter() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF TG_WHEN = 'BEFORE' THEN
          PERFORM set_config('meter.before', %1$s.buffers_so_far()::text, true);
        ELSE
          INSERT INTO %1$s.metered
          SELECT CASE WHEN TG_OP = 'DELETE' OR bool_or(token IS NULL) THEN 'settlement'
                      ELSE 'claim' END,
                 count(*), %1$s.buffers_so_far() - current_setting('meter.before')::bigint
          FROM changed;
        END IF;
        RETURN NULL;
      END $$;

      CREATE TRIGGER before_change BEFORE UPDATE OR DELETE ON cb_jobs EXECUTE FUNCTION meter();
      CREATE TRIGGER after_update AFTER UPDATE ON cb_jobs REFERENCING NEW TABLE AS changed
        EXECUTE FUNCTION meter();
      CREATE TRIGGER after_delete AFTER DELETE ON cb_jobs REFERENCING OLD TABLE AS changed
        EXECUTE FUNCTION meter()""";

  private static final String TABLES_AND_INDEXES =
      """
      SELECT array_agg(oid)::text FROM pg_class
      WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'i')""";

  private final TestDatabase db;

  StatementMeter(TestDatabase db) {
    this.db = db;
    db.catbird();
    db.execute(INSTALL.formatted(db.schema(), db.query(String.class, TABLES_AND_INDEXES).get(0)));
  }

  void reset() {
    db.execute("DELETE FROM metered");
  }

  /** How many jobs each committed claim took, leaving out those that took none. */
  List<Long> claimSizes() {
    return db.query(Long.class, "SELECT jobs FROM metered WHERE kind = 'claim' AND jobs > 0");
  }

  long medianBuffersOfAClaim() {
    return db.queryLong(
        """
        SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY buffers)
        FROM metered WHERE kind = 'claim' AND jobs > 0""");
  }

  /** The buffers of every claim and settlement. */
  List<Long> buffers() {
    return db.query(Long.class, "SELECT buffers FROM metered");
  }
}
