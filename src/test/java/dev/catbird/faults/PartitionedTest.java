package dev.catbird.faults;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Storage;
import dev.catbird.stream.Message;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On a server of its own, since any other test's old snapshot would hold partitions back. */
class PartitionedTest {
  private static final Queue QUEUE = Queue.named("work").withRetention(ofHours(1));
  private static final JobType<String> WORK = QUEUE.jobType("work", String.class);
  private static final JobType<String> LONGER =
      Queue.named("longer").withRetention(ofDays(1)).jobType("longer", String.class);
  private static final JobType<String> PULLED =
      Queue.named("pulled").jobType("pulled", String.class);

  /** Has retention run as often as it ever does. */
  private static final JobType<Void> BRIEF =
      Queue.named("brief").withRetention(Duration.ZERO).jobType("brief");

  private static final String FILLER = "x".repeat(1000);

  @RegisterExtension static final RestartableServer SERVER = new RestartableServer();

  @RegisterExtension
  final TestDatabase db = new TestDatabase(SERVER.jdbcUrl()).withStorage(Storage.PARTITIONED);

  private final Set<String> seen = ConcurrentHashMap.newKeySet();

  @Test
  void partitionIsEmptiedWholeAndWhatMustStayStays() throws Exception {
    Catbird catbird = db.catbird();
    start(catbird);
    long failed =
        catbird.enqueue(WORK.job("fail").withMaxAttempts(1).withDeduplicationKey("f")).id();
    long keyed = catbird.enqueue(WORK.job("keyed").withDeduplicationKey("k")).id();
    long longer = catbird.enqueue(LONGER.job("longer").withDeduplicationKey("l")).id();
    long late = catbird.enqueue(WORK.job("late").withDelay(ofHours(5))).id();
    long pulled = catbird.enqueue(PULLED.job("pulled")).id();
    catbird.cancelJob(pulled);
    long workflow =
        catbird
            .enqueueGraph(
                JobGraph.builder()
                    .add("first", WORK.job("first"))
                    .add("second", WORK.job("second").withDelay(ofHours(5)), "first")
                    .build())
            .id();
    long message = catbird.publish("topic", "unread").id();
    List.of(failed, keyed, longer, workflow).forEach(id -> catbird.awaitJob(id, Wait.LIMIT));
    long plain = fillAndClose(catbird);

    db.advanceClock(ofHours(1));
    awaitFirstPartition("empty");

    assertThat(
            db.queryLong(
                "SELECT pg_relation_size('cb_job_results_1') + pg_relation_size('cb_messages_1')"))
        .isZero();
    assertThat(catbird.jobStatus(plain)).isEmpty();
    assertThat(catbird.jobStatus(keyed)).isEmpty();
    assertThat(catbird.enqueue(WORK.job("again").withDeduplicationKey("k")).duplicate()).isFalse();
    assertThat(catbird.enqueue(WORK.job("").withDeduplicationKey("f")))
        .isEqualTo(new Enqueued(failed, true));
    assertThat(catbird.enqueue(LONGER.job("").withDeduplicationKey("l")))
        .isEqualTo(new Enqueued(longer, true));
    assertThat(List.of(failed, longer, late, pulled, workflow))
        .allMatch(id -> catbird.jobStatus(id).isPresent() && catbird.jobContent(id).isPresent());
    assertThat(catbird.readAfter(0, 10, "#").messages())
        .extracting(Message::id)
        .containsExactly(message);

    db.advanceClock(ofHours(4));
    assertThat(catbird.awaitWorkflow(workflow, Wait.LIMIT).state()).isEqualTo(JobState.COMPLETED);
    Wait.until(() -> seen.containsAll(List.of("late", "second")));
    assertThat(db.logs().toString()).doesNotContain("met an error");
  }

  @Test
  void openTransactionsHoldTheirPartitionBackAndNothingElse() throws Exception {
    Catbird catbird = db.catbird();
    start(catbird);
    Connection writer = db.begin();
    long slow = catbird.on(writer).enqueue(WORK.job("slow").withDelay(ofHours(5))).id();
    dropSnapshot(writer);
    long plain = fillAndClose(catbird);
    awaitRetentionPass(catbird);
    assertThat(firstPartition()).isEqualTo("closed");

    writer.commit();
    awaitFirstPartition("sealed");
    Connection reader = db.begin();
    reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.execute(reader, "SELECT 1");
    db.advanceClock(ofHours(1));
    awaitFirstPartition("swept");
    awaitRetentionPass(catbird);
    assertThat(catbird.on(reader).jobStatus(plain)).isPresent();

    Connection locker = db.begin();
    assertThat(catbird.on(locker).jobStatus(plain)).isPresent();
    dropSnapshot(locker);
    reader.commit();
    awaitRetentionPass(catbird);
    assertThat(firstPartition()).isEqualTo("swept");

    // A transaction that has only enqueued is in no partition's way but its own.
    catbird.on(writer).enqueue(WORK.job("open"));
    locker.commit();
    Wait.until(() -> catbird.jobStatus(plain).isEmpty());
    writer.commit();
    awaitFirstPartition("empty");
    assertThat(catbird.jobContent(slow)).isPresent();
  }

  /** A dump reads its tables as of its start, and its sequences as they are later. */
  @Test
  void restoreFromDumpThatSpannedTurnLosesNothing() {
    Catbird catbird = db.catbird();
    db.execute("SELECT setval('cb_open_part_number', 3)");
    catbird.enqueue(PULLED.job("pulled"));
    catbird.enqueue(WORK.job("restored"));

    assertThat(
            db.query(
                String.class,
                "SELECT payload #>> '{}' FROM cb_find_messages(ARRAY(SELECT id FROM cb_jobs))"))
        .containsExactlyInAnyOrder("pulled", "restored");

    start(catbird);
    Wait.until(() -> seen.contains("restored"));
    awaitFirstPartition("empty");
    assertThat(db.queryLong("SELECT part::bigint FROM cb_parts WHERE state = 'open'")).isEqualTo(3);
  }

  @Test
  void transactionIdFromAnotherServerHoldsNoPartitionBack() throws Exception {
    db.catbird();
    db.execute(
        """
        UPDATE cb_parts SET state = 'closed', closed_at = cb_now(), keep = '1 day',
            changed_by = (pg_current_xact_id()::text::bigint + 1000000000)::text::xid8
        WHERE part = 2""");
    // A busy server always has some snapshot.
    Connection busy = db.begin();
    busy.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.execute(busy, "SELECT 1");

    start(db.catbird());

    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_parts WHERE state = 'sealed'") == 1);
  }

  @Test
  void runtimeNeedNotOwnTheTables() throws Exception {
    String role = Sql.quote(db.schema());
    db.catbird();
    db.execute(
        """
        CREATE ROLE %1$s; GRANT USAGE ON SCHEMA %1$s TO %1$s;
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %1$s TO %1$s;
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA %1$s TO %1$s"""
            .formatted(role));
    db.closeLater(() -> db.execute("DROP OWNED BY %1$s; DROP ROLE %1$s".formatted(role)));
    Catbird catbird =
        db.newCatbird(db.newPool(config -> config.setConnectionInitSql("SET ROLE " + role)));
    start(catbird);
    fillAndClose(catbird);

    db.advanceClock(ofHours(1));

    awaitFirstPartition("empty");
  }

  private void start(Catbird catbird) {
    db.start(
        catbird
            .runtime()
            .handle(
                WORK,
                job -> {
                  if (job.payload().equals("fail")) {
                    throw new IllegalStateException("as asked");
                  }
                  seen.add(job.payload());
                })
            .handle(LONGER, job -> {})
            .handle(BRIEF, job -> {}));
  }

  /** Answers with one of the jobs that completed in the first partition. */
  private long fillAndClose(Catbird catbird) {
    long id = catbird.enqueueAll(Collections.nCopies(1500, WORK.job(FILLER))).get(0).id();
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_jobs WHERE payload_size > 1000") == 0);
    db.advanceClock(Duration.ofMinutes(16));
    Wait.until(() -> !firstPartition().equals("open"));
    return id;
  }

  /** The driver keeps a query's snapshot until the next statement. The locks stay. */
  private static void dropSnapshot(Connection tx) {
    Sql.execute(tx, "SHOW jit");
  }

  private void awaitRetentionPass(Catbird catbird) {
    long id = catbird.enqueue(BRIEF.job()).id();
    Wait.until(() -> catbird.jobStatus(id).isEmpty());
  }

  private void awaitFirstPartition(String state) {
    Wait.untilAsserted(() -> assertThat(firstPartition()).isEqualTo(state));
  }

  private String firstPartition() {
    return db.query(String.class, "SELECT state::text FROM cb_parts WHERE part = 1").get(0);
  }
}
