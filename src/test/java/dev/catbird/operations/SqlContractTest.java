package dev.catbird.operations;

import static dev.catbird.job.JobState.EXPIRED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Signal;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class SqlContractTest extends PullFixture {
  private static final Signal<Integer> GO = Signal.named("go", Integer.class);
  private static final JobType<Void> GATED = QUEUE.jobType("gated").withSignal(GO);

  @BeforeEach
  void declare() {
    catbird().declare(TEXT, GATED);
  }

  @Test
  void aTriggerEnqueuesWithItsRowWhateverTheSearchPath() throws SQLException {
    db.execute(
        """
        CREATE TABLE users (name text);
        CREATE FUNCTION welcome() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM %s.cb_enqueue('text', to_json(NEW.name)); RETURN NULL; END $$;
        CREATE TRIGGER welcome AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION welcome()"""
            .formatted(db.schema()));
    Connection tx = db.begin();
    String insert = "INSERT INTO " + db.schema() + ".users VALUES (?)";
    Sql.execute(tx, insert, "undone");
    tx.rollback();
    Sql.execute(tx, insert, "kept");
    tx.commit();
    assertThat(payloads(claim(TEXT, 10))).containsExactly("kept");
  }

  @Test
  void optionsReachTheJobAndTheView() {
    long id =
        sqlEnqueue(
            "priority => 4, delay => '1 hour', ordering_key => 'k', max_attempts => 1, headers => '{\"a\":\"b\"}'");
    assertThat(claim(TEXT, 1)).isEmpty();
    db.advanceClock(ofHours(2));
    Job<String> job = claim(TEXT, 1).get(0);
    assertThat(job.headers()).isEqualTo(Map.of("a", "b"));

    catbird().pull(TEXT).fail(job, new IOException("once"));

    assertThat(
            db.query(
                String.class,
                """
        SELECT concat_ws(' ', queue, type, state, priority, attempts, workflow_id = id, ordering_key,
                         concurrency_key, headers, payload, output, ended_at > created_at, left(last_error, 25))
        FROM cb_job_overview WHERE id = ?""",
                id))
        .containsExactly(
            "main text FAILED 4 1 t k {\"a\":\"b\"} \"x\" t java.io.IOException: once");
  }

  @Test
  void keysAreSharedWithJava() {
    assertThat(sqlEnqueue("deduplication_key => 'd'"))
        .isEqualTo(enqueue(TEXT.job("y").withDeduplicationKey("d")));
    long twin = enqueue(TEXT.job("y").withUniqueKey("u"));
    assertThat(
            db.queryLong(
                "SELECT id FROM cb_enqueue('text', '1', unique_key => 'u') WHERE duplicate"))
        .isEqualTo(twin);
    assertThat(claim(TEXT, 10)).hasSize(2);

    long next = sqlEnqueue("unique_key => 'u'");

    assertThat(claim(TEXT, 10)).isEmpty();
    assertThat(state(next)).isEqualTo(WAITING);
  }

  @Test
  void theTypesTimeToLiveAppliesUnlessOneIsGiven() {
    JobType<String> brief = TEXT.withTimeToLive(ofMinutes(1));
    catbird().declare(brief);
    long expires = sqlEnqueue("concurrency_key => 'k'");
    long lives = sqlEnqueue("time_to_live => '1 day', due_at => '2020-01-01Z'");
    db.advanceClock(ofMinutes(2));
    assertThat(claim(brief, 10))
        .extracting(Job::id, Job::dueAt)
        .containsExactly(tuple(lives, Instant.parse("2020-01-01T00:00:00Z")));
    assertThat(state(expires)).isEqualTo(EXPIRED);
  }

  @Test
  void aJobWhoseTypeNeedsASignalWaitsForIt() {
    long id = db.queryLong("SELECT id FROM cb_enqueue('gated')");
    assertThat(claim(GATED, 1)).isEmpty();
    assertThat(state(id)).isEqualTo(WAITING);

    assertThat(List.of(signal(id, "7"), signal(id, "8"), signal(id + 9, "9")))
        .containsExactly("ACCEPTED", "ALREADY_SENT", "UNKNOWN_WORKFLOW");

    assertThat(claim(GATED, 1)).extracting(job -> job.signal(GO)).containsExactly(7);
  }

  @Test
  void publishingSharesTheStreamAndItsKeys() {
    long id =
        db.queryLong(
            "SELECT id FROM cb_publish('a.b', '7', key => 'k', deduplication_key => 'd', headers => '{\"h\":\"v\"}') WHERE NOT duplicate");
    assertThat(catbird().publish(NewMessage.of("a.b", 8).withDeduplicationKey("d")).id())
        .isEqualTo(id);
    assertThat(catbird().readAfter(0, 10, "a.*").messages())
        .extracting(message -> message.payload(Integer.class), Message::key, Message::headers)
        .containsExactly(tuple(7, Optional.of("k"), Map.of("h", "v")));
  }

  // Polling would hide a missing wake-up from a runtime, so this listens as one does.
  @Test
  void eachFunctionWakesOtherProcesses() throws SQLException {
    long gated = enqueue(GATED.job());
    Connection listener = db.begin();
    listener.setAutoCommit(true);
    Sql.execute(listener, "LISTEN " + db.query(String.class, "SELECT cb_channel()").get(0));
    for (String call :
        List.of(
            "cb_enqueue('text', '1')", "cb_publish('a')", "cb_signal(" + gated + ", 'go', '1')")) {
      db.execute("SELECT " + call);
      assertThat(listener.unwrap(PGConnection.class).getNotifications((int) Wait.LIMIT.toMillis()))
          .as(call)
          .isNotEmpty();
    }
  }

  private long sqlEnqueue(String options) {
    return db.queryLong("SELECT id FROM cb_enqueue('text', '\"x\"', " + options + ")");
  }

  private String signal(long workflow, String json) {
    return db.query(String.class, "SELECT cb_signal(?, 'go', ?::json)", workflow, json).get(0);
  }
}
