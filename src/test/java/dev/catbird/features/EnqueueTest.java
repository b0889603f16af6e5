package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.SCHEDULED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.Catbird;
import dev.catbird.Operations;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.SchemaException;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobStatus;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnqueueTest extends FeatureTest {
  /** More rows than one statement takes. */
  private static final int HUGE = 10_050;

  // PL/pgSQL's settings appear when a session first calls a function.
  private static final String SESSION_SETTINGS =
      "SELECT name || '=' || setting FROM pg_settings WHERE name NOT LIKE 'plpgsql.%' ORDER BY name";

  @Test
  void aJobCommitsWithTheCallersRows() throws SQLException {
    String insert = createNotes();
    List<String> seen = new CopyOnWriteArrayList<>();
    start(TEXT, job -> seen.addAll(notes()));

    Connection tx = db.begin();
    long id = catbird().on(tx).enqueue(TEXT, "x").id();
    Sql.execute(tx, insert, "written after the enqueue");
    assertThat(catbird().jobStatus(id)).isEmpty();
    assertThat(catbird().on(tx).jobStatus(id)).isPresent();
    tx.commit();

    assertThat(awaitEnd(id).state()).isEqualTo(COMPLETED);
    assertThat(seen).containsExactly("written after the enqueue");
  }

  @Test
  void aRollbackLeavesNoJobAndFreesItsKey() throws SQLException {
    Connection tx = db.begin();
    NewJob<String> keyed = TEXT.job("x").withDeduplicationKey("k");
    catbird().on(tx).enqueue(TEXT, "plain");
    catbird().on(tx).enqueue(keyed);
    catbird().on(tx).enqueueAll(numberedJobs(HUGE));
    tx.rollback();

    assertThat(storedRows()).isZero();
    assertThat(catbird().enqueue(keyed).duplicate()).isFalse();
  }

  @ParameterizedTest(name = "auto-commit {0}")
  @ValueSource(booleans = {true, false})
  void theCallersConnectionIsLeftAsItWas(boolean autoCommit) throws SQLException {
    Catbird yetToCheckTheSchema = otherProcess();
    Connection connection = db.begin();
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    connection.setAutoCommit(autoCommit);
    List<String> before = Sql.query(connection, String.class, SESSION_SETTINGS);
    Set<String> calls = new HashSet<>();

    Operations operations = yetToCheckTheSchema.on(recording(connection, calls));
    long id = operations.enqueue(TEXT, "plain").id();
    operations.enqueue(TEXT.job("keyed").withDeduplicationKey("k"));
    operations.enqueueAll(heavyJobs());
    operations.retryJob(id);

    assertThat(calls).isSubsetOf("prepareStatement", "createStatement", "getAutoCommit", "unwrap");
    assertThat(Sql.query(connection, String.class, SESSION_SETTINGS)).isEqualTo(before);
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isEqualTo(autoCommit ? 5 : 0);
  }

  @Test
  void aTransactionBegunInSqlOnAnAutoCommitConnectionIsNotCommitted() throws SQLException {
    Connection connection = db.begin();
    connection.setAutoCommit(true);
    Sql.execute(connection, "BEGIN");
    catbird().on(connection).enqueueAll(heavyJobs());
    Sql.execute(connection, "ROLLBACK");
    assertThat(storedRows()).isZero();
  }

  @Test
  void aBatchThatFailsInALaterStatementWritesNothing() throws SQLException {
    catbird();
    db.execute("ALTER TABLE cb_jobs ADD CHECK (priority <> 13)");
    List<NewJob<String>> jobs = new ArrayList<>(heavyJobs());
    jobs.add(TEXT.job("refused").withPriority(13));
    Connection autoCommitting = db.begin();
    autoCommitting.setAutoCommit(true);

    for (Operations operations : List.of(catbird(), catbird().on(autoCommitting))) {
      assertThatExceptionOfType(DatabaseException.class)
          .isThrownBy(() -> operations.enqueueAll(jobs))
          .extracting(DatabaseException::sqlState)
          .isEqualTo("23514");
      assertThat(storedRows()).isZero();
    }
    assertThat(status(catbird().on(autoCommitting).enqueue(TEXT, "x").id())).isNotNull();
  }

  @Test
  void aDuplicateGetsTheFirstJobsIdAndLeavesTheTransactionUsable() throws SQLException {
    long first = catbird().enqueue(TEXT.job("first").withDeduplicationKey("k")).id();
    Connection tx = db.begin();
    Enqueued second = catbird().on(tx).enqueue(TEXT.job("second").withDeduplicationKey("k"));
    catbird().on(tx).enqueue(TEXT, "third");
    tx.commit();

    assertThat(second).isEqualTo(new Enqueued(first, true));
    assertThat(storedPayloads()).containsExactly("first", "third");
  }

  @Test
  void aKeyBelongsToOneJobType() {
    String longest = "é".repeat(512);
    catbird().enqueue(TEXT.job("x").withDeduplicationKey(longest));
    NewJob<Void> other = QUEUE.jobType("other").job().withDeduplicationKey(longest);
    assertThat(catbird().enqueue(other).duplicate()).isFalse();
  }

  @Test
  void aKeyTakenSinceTheCallersSnapshotIsAConflictToRetry() throws SQLException {
    NewJob<String> keyed = TEXT.job("x").withDeduplicationKey("k");
    Connection tx = db.begin();
    tx.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    catbird().on(tx).jobStatus(0);
    catbird().enqueue(keyed);

    assertThatExceptionOfType(DatabaseException.class)
        .isThrownBy(() -> catbird().on(tx).enqueue(keyed))
        .matches(DatabaseException::isTransactionConflict);
    tx.rollback();
    assertThat(catbird().on(tx).enqueue(keyed).duplicate()).isTrue();
  }

  @Test
  void aSnapshotOlderThanTheSchemaGetsAClearAnswer() throws SQLException {
    Connection tx = db.begin();
    tx.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.execute(tx, "SELECT 1");
    Operations operations = otherProcess().on(tx);

    assertThat(catchThrowable(() -> operations.enqueue(TEXT, "x")))
        .satisfiesAnyOf(
            thrown -> assertThat(thrown).isNull(),
            thrown -> assertThat(thrown).isInstanceOf(SchemaException.class));
  }

  @Test
  void aHugeBatchAnswersInOrderAndDeduplicatesAcrossStatements() {
    long earlier = catbird().enqueue(TEXT.job("earlier").withDeduplicationKey("old")).id();
    List<NewJob<String>> jobs = new ArrayList<>(numberedJobs(HUGE));
    jobs.set(3, jobs.get(3).withDeduplicationKey("twice"));
    jobs.set(HUGE - 2, jobs.get(HUGE - 2).withDeduplicationKey("twice"));
    jobs.set(HUGE - 1, jobs.get(HUGE - 1).withDeduplicationKey("old"));

    List<Enqueued> answers = catbird().enqueueAll(jobs);

    List<Enqueued> added = answers.subList(0, HUGE - 2);
    assertThat(added).noneMatch(Enqueued::duplicate);
    assertThat(answers.subList(HUGE - 2, HUGE))
        .containsExactly(new Enqueued(answers.get(3).id(), true), new Enqueued(earlier, true));
    assertThat(db.query(Long.class, "SELECT id FROM cb_jobs WHERE id <> ? ORDER BY id", earlier))
        .isEqualTo(added.stream().map(Enqueued::id).toList());
    assertThat(storedPayloads().subList(1, HUGE - 1))
        .isEqualTo(numberedJobs(HUGE - 2).stream().map(NewJob::payload).toList());
  }

  @Test
  void eachJobOfAMixedBatchKeepsItsOwnOptions() {
    Instant time = Instant.parse("2100-01-01T00:00:00.000001Z");
    List<JobStatus> jobs =
        catbird()
            .enqueueAll(
                List.of(
                    TEXT.job("plain"),
                    Queue.named("side").jobType("tick").job().withPriority(-4),
                    TEXT.job("delayed").withDelay(ofMinutes(5)),
                    TEXT.job("timed").withDueAt(time)))
            .stream()
            .map(answer -> status(answer.id()))
            .toList();

    Instant now = jobs.get(0).createdAt();
    assertThat(jobs)
        .extracting(JobStatus::queue, JobStatus::type, JobStatus::priority, JobStatus::dueAt)
        .containsExactly(
            tuple("main", "text", 0, now),
            tuple("side", "tick", -4, now),
            tuple("main", "text", 0, now.plus(ofMinutes(5))),
            tuple("main", "text", 0, time));
  }

  @Test
  void anEmptyBatchAnswersWithNothing() {
    assertThat(catbird().enqueueAll(List.of())).isEmpty();
  }

  @Test
  void headersReachTheirOwnJobsHandler() {
    Map<String, String> headers = Map.of("trace", "00-ab", "empty", "", "odd", "\0\"\n\ud83d");
    Map<String, Map<String, String>> seen = new ConcurrentHashMap<>();
    start(TEXT, job -> seen.put(job.payload(), job.headers()));

    catbird()
        .enqueueAll(List.of(TEXT.job("without"), TEXT.job("with").withHeaders(headers)))
        .forEach(job -> awaitEnd(job.id()));
    assertThat(seen).isEqualTo(Map.of("without", Map.of(), "with", headers));
  }

  @Test
  void delayedAndTimedJobsWaitForTheDatabasesClock() {
    start(TEXT, job -> {});
    long delayed = catbird().enqueue(TEXT.job("x").withDelay(ofHours(1))).id();
    long timed = catbird().enqueue(TEXT.job("x").withDueAt(db.now().plus(ofHours(3)))).id();
    awaitEnd(enqueue("overtakes both"));
    assertThat(status(delayed).state()).isEqualTo(SCHEDULED);

    db.advanceClock(ofHours(2));
    assertThat(awaitEnd(delayed).state()).isEqualTo(COMPLETED);
    assertThat(status(timed).state()).isEqualTo(SCHEDULED);

    db.advanceClock(ofHours(2));
    assertThat(awaitEnd(timed).state()).isEqualTo(COMPLETED);
  }

  @Test
  void aShortDelayIsNeverCutShort() {
    start(TEXT, job -> {});
    JobStatus ended = awaitEnd(catbird().enqueue(TEXT.job("x").withDelay(ofMillis(150))).id());
    assertThat(ended.endedAt().orElseThrow()).isAfterOrEqualTo(ended.createdAt().plusMillis(150));
  }

  @Test
  void dueJobsRunByPriorityThenDueTimeThenEnqueueOrder() {
    catbird()
        .enqueueAll(
            List.of(
                TEXT.job("lowest").withPriority(Integer.MIN_VALUE),
                TEXT.job("plain 1"),
                TEXT.job("plain 2"),
                TEXT.job("overdue").withDueAt(Instant.EPOCH),
                TEXT.job("highest").withPriority(Integer.MAX_VALUE),
                TEXT.job("high").withPriority(5)));
    List<String> order = new CopyOnWriteArrayList<>();
    db.start(
        catbird()
            .runtime()
            .queue(QUEUE.withConcurrency(1))
            .handle(TEXT, job -> order.add(job.payload())));

    Wait.until(() -> order.size() == 6);
    assertThat(order).containsExactly("highest", "high", "overdue", "plain 1", "plain 2", "lowest");
  }

  /** More bytes than one statement takes. */
  private static List<NewJob<String>> heavyJobs() {
    return Collections.nCopies(3, TEXT.job("x".repeat(2 << 20)));
  }

  private List<String> storedPayloads() {
    return db.query(String.class, "SELECT payload #>> '{}' FROM cb_messages ORDER BY id");
  }

  private static Connection recording(Connection connection, Set<String> calls) {
    return (Connection)
        Proxy.newProxyInstance(
            EnqueueTest.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              calls.add(method.getName());
              return method.invoke(connection, arguments);
            });
  }
}
