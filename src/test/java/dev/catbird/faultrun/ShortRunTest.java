package dev.catbird.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A run in which every kind of fault strikes. */
@Isolated
class ShortRunTest {
  private static FaultRun run;

  @BeforeAll
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  static void runUnderFaults(@TempDir Path directory) throws Exception {
    run = new FaultRun(directory, Settings.brief());
    run.start();
    run.strikeWithEveryKind();
    run.finish();
  }

  @AfterAll
  static void stop() throws Exception {
    run.close();
  }

  @Test
  void everyPropertyHolds() throws Exception {
    Checker.Verdict verdict = run.checker().check();

    assertThat(verdict.objections()).as(Report.of(run, verdict)).isEmpty();
    assertThat(run.recoveries()).extracting(Recoveries.Recovery::fault).contains(Fault.values());
    for (Load load : Load.values()) {
      assertThat(verdict.counts().keySet()).containsAll(load.traces());
    }
  }

  @ParameterizedTest
  @EnumSource
  void checkerObjectsToAForgedHistory(Property property) throws Exception {
    assertThat(run.checker().checkAfter(forgery(property)).objections()).containsKey(property);
  }

  /** A change to the history that breaks the property, as a fault in Catbird might. */
  private static String forgery(Property property) {
    return switch (property) {
      case ACKNOWLEDGED_BATCHES_ARE_STORED ->
          """
          DELETE FROM sent WHERE batch = (
            SELECT min(batch) FROM sent JOIN journal ON a = batch AND event = 'acknowledged')""";
      case NOTHING_ROLLED_BACK_WAS_SEEN ->
          """
          INSERT INTO journal VALUES
            ('sending', 'PLAIN', 7, 1), ('rolled back', '', 7, 0), ('run', 'plain', 70000, 0)""";
      case EVERY_JOB_COMPLETED_ONCE ->
          "DELETE FROM catbird.cb_job_results WHERE id = (SELECT min(job) FROM effects WHERE name = 'join')";
      case EVERY_PLAIN_JOB_RAN -> forgetOne("run");
      case REPEATED_RUNS_WERE_ANNOUNCED ->
          "INSERT INTO journal SELECT * FROM journal WHERE event = 'run' AND b = 0 LIMIT 1";
      case NO_EFFECT_WAS_LOST -> "DELETE FROM effects WHERE ctid = " + oneEffect("consumed");
      case NO_EFFECT_WAS_DOUBLED -> repeatEffect("transactional", 1);
      case NO_LOST_CLAIM_COMMITTED ->
          "UPDATE claims SET moment = nextval('moments') WHERE type = 'join'";
      case EVERY_MESSAGE_IS_ON_THE_STREAM_ONCE ->
          "UPDATE catbird.cb_positions SET entries = entries[2:] WHERE last_position = (SELECT max(last_position) FROM catbird.cb_runs)";
      case ALL_READERS_SAW_ONE_SEQUENCE, THE_STREAM_KEPT_EACH_PRODUCERS_ORDER ->
          """
          UPDATE catbird.cb_messages SET payload = to_json(payload::text::bigint # 1)
          WHERE topic LIKE 'bulk.%'""";
      case THE_CONSUMER_SKIPPED_NOTHING -> "DELETE FROM journal WHERE name = 'consumer' AND a = 0";
      case KEYS_RAN_IN_ORDER_AND_ONE_AT_A_TIME ->
          "UPDATE effects SET started = -started, ended = -started WHERE name = 'ordered'";
      case EVERY_ROW_AND_KEYED_MESSAGE_WAS_DELIVERED -> forgetOne("delivery");
      case FIRST_DELIVERIES_KEPT_THEIR_KEYS_ORDER ->
          "UPDATE journal SET b = -b WHERE name = 'relay-singly'";
      case THE_GLOBAL_CONCURRENCY_HELD -> repeatEffect("limited", Application.GLOBAL_CONCURRENCY);
      case THE_CONCURRENCY_PER_KEY_HELD -> repeatEffect("key-limited", Application.KEY_CONCURRENCY);
      case THE_RATE_LIMIT_HELD ->
          """
          INSERT INTO claims SELECT c.* FROM generate_series(1, %d),
            (SELECT * FROM claims WHERE type = 'rate-limited' AND claimed LIMIT 1) c"""
              .formatted(Application.RATE);
      case NO_TICK_WAS_DOUBLED_OR_SKIPPED -> repeatEffect("tick", 1);
      case NOTHING_IS_LEFT_WAITING -> "SELECT catbird.cb_enqueue('plain', '70000')";
      case FAULTS_EXPLAIN_EVERY_ERROR -> "INSERT INTO journal VALUES ('surprise', 'null')";
    };
  }

  private static String forgetOne(String event) {
    return "DELETE FROM journal WHERE event = '%1$s' AND a = (SELECT min(a) FROM journal WHERE event = '%1$s')"
        .formatted(event);
  }

  private static String repeatEffect(String name, int times) {
    return "INSERT INTO effects SELECT e.* FROM effects e, generate_series(1, %d) WHERE e.ctid = %s"
        .formatted(times, oneEffect(name));
  }

  private static String oneEffect(String name) {
    return "(SELECT ctid FROM effects WHERE name = '" + name + "' LIMIT 1)";
  }
}
