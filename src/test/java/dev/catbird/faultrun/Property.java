package dev.catbird.faultrun;

/** What must hold of a history, each as a query for the rows that break it. */
enum Property {
  ACKNOWLEDGED_BATCHES_ARE_STORED(
      "SELECT * FROM batches WHERE outcome = 'acknowledged' AND NOT committed"),

  NOTHING_ROLLED_BACK_WAS_SEEN(
      """
      SELECT trace, batch, outcome FROM tally LEFT JOIN batches USING (batch)
      WHERE committed IS NOT TRUE OR outcome = 'rolled back'"""),

  EVERY_JOB_COMPLETED_ONCE(
      """
      SELECT t::text FROM traces t WHERE trace LIKE 'job:%' AND (items <> size OR total <> size)
      UNION ALL
      SELECT concat_ws(' ', type, id, state) FROM catbird.cb_job_overview
      WHERE state IN ('FAILED', 'CANCELLED', 'EXPIRED')"""),

  EVERY_PLAIN_JOB_RAN("SELECT * FROM traces WHERE trace LIKE 'run:%' AND items <> size"),

  REPEATED_RUNS_WERE_ANNOUNCED(
      "SELECT a AS item FROM journal WHERE event = 'run' AND b = 0 GROUP BY a HAVING count(*) > 1"),

  NO_EFFECT_WAS_LOST("SELECT * FROM traces WHERE trace LIKE 'effect:%' AND items <> size"),

  NO_EFFECT_WAS_DOUBLED("SELECT * FROM tally WHERE trace LIKE 'effect:%' AND total > items"),

  /** A claim changed hands after a handler had written, and that write committed all the same. */
  NO_LOST_CLAIM_COMMITTED(
      "SELECT e.name, e.item FROM effects e JOIN claims c USING (job) WHERE c.moment > e.moment"),

  EVERY_MESSAGE_IS_ON_THE_STREAM_ONCE(
      "SELECT * FROM traces WHERE trace LIKE 'stream:%' AND (items <> size OR total <> size)"),

  ALL_READERS_SAW_ONE_SEQUENCE(
      """
      SELECT p.* FROM pages p
      LEFT JOIN stream before ON before.position = p.after
      LEFT JOIN stream last ON last.position = p.through
      WHERE (p.count, p.digest) IS DISTINCT FROM
            (last.count - coalesce(before.count, 0), last.digest - coalesce(before.digest, 0))"""),

  THE_CONSUMER_SKIPPED_NOTHING(
      """
      SELECT missed
      FROM (SELECT coalesce(range_agg(int8range(after, through, '(]')), '{}') AS consumed
            FROM pages WHERE reader = 'consumer') c,
           (SELECT int8range(0, max(position), '(]') AS positions FROM stream) s,
           unnest(int8multirange(positions) - consumed) AS missed"""),

  THE_STREAM_KEPT_EACH_PRODUCERS_ORDER(
      """
      SELECT * FROM (
        SELECT item, lag(item) OVER (PARTITION BY item / 10000000000 ORDER BY position) AS previous
        FROM stream WHERE item / 10000 IN (SELECT batch FROM in_order)) s
      WHERE previous > item"""),

  KEYS_RAN_IN_ORDER_AND_ONE_AT_A_TIME(
      """
      SELECT * FROM (
        SELECT name, item, started, lag(item) OVER key AS previous, lag(ended) OVER key AS freed
        FROM effects
        WHERE name IN ('ordered', 'consumed')
          AND item / 10000 IN (SELECT batch FROM in_order)
        WINDOW key AS (PARTITION BY name, item / 10000000000, item %% %d ORDER BY started)) e
      WHERE previous > item OR freed > started"""
          .formatted(Load.KEYS)),

  EVERY_ROW_AND_KEYED_MESSAGE_WAS_DELIVERED(
      "SELECT * FROM traces WHERE trace LIKE 'delivery:%' AND items <> size"),

  FIRST_DELIVERIES_KEPT_THEIR_KEYS_ORDER(
      """
      SELECT * FROM (
        SELECT name, a AS item,
               lag(a) OVER (PARTITION BY name, a / 10000000000, a %% %d ORDER BY min(b)) AS previous
        FROM journal WHERE event = 'delivery' AND a / 10000 IN (SELECT batch FROM in_order)
        GROUP BY name, a) first_deliveries
      WHERE previous > item"""
          .formatted(Load.KEYS)),

  THE_GLOBAL_CONCURRENCY_HELD(atOnce("limited", 1, Application.GLOBAL_CONCURRENCY)),

  THE_CONCURRENCY_PER_KEY_HELD(atOnce("key-limited", Load.KEYS, Application.KEY_CONCURRENCY)),

  THE_RATE_LIMIT_HELD(
      """
      SELECT * FROM (
        SELECT at, at - lag(at, %d) OVER (ORDER BY at) AS period
        FROM claims WHERE type = 'rate-limited' AND claimed) c
      WHERE period < interval '%d milliseconds'"""
          .formatted(Application.RATE, Application.RATE_PERIOD.toMillis())),

  NO_TICK_WAS_DOUBLED_OR_SKIPPED(
      """
      SELECT * FROM (
        SELECT item AS tick, item - lag(item) OVER (ORDER BY item) AS step
        FROM effects WHERE name = 'tick') t
      WHERE step <> %d"""
          .formatted(Application.TICK.toMillis())),

  NOTHING_IS_LEFT_WAITING("SELECT * FROM unfinished"),

  FAULTS_EXPLAIN_EVERY_ERROR("SELECT DISTINCT name FROM journal WHERE event = 'surprise'");

  private final String violations;

  Property(String violations) {
    this.violations = violations;
  }

  String violations() {
    return violations;
  }

  /** Among handlers that committed, and so held their claims throughout. */
  private static String atOnce(String name, int keys, int limit) {
    return """
        SELECT * FROM (
          SELECT item, sum(change) OVER (PARTITION BY item %% %d ORDER BY at, change) AS running
          FROM effects, LATERAL (VALUES (started, 1), (ended, -1)) AS edge (at, change)
          WHERE name = '%s') e
        WHERE running > %d"""
        .formatted(keys, name, limit);
  }
}
