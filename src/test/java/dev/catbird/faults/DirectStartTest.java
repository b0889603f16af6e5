package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A process with nothing to do claims a job in the statement that enqueues it. */
class DirectStartTest {
  private static final Queue QUEUE = Leases.QUEUE;
  private static final JobType<String> TEXT = QUEUE.jobType("text", String.class);

  private static final String WRITTEN_ONCE =
      "SELECT count(*) FROM cb_jobs j JOIN cb_messages m USING (id) WHERE id = %d AND j.xmin = m.xmin";

  private static final String POLLS_HELD_UP =
      """
      SELECT count(*) FROM pg_locks
      WHERE relation = 'cb_news'::regclass AND waitstart > ?::timestamptz""";

  private static final String WAITING_WRITES =
      """
      SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE relation = 'cb_messages'::regclass AND NOT granted AND query LIKE ?""";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final Recorder recorder = new Recorder();
  private final AtomicBoolean startedDirectly = new AtomicBoolean();

  /** The settings are changed without a notification, so only the database knows of them. */
  @ParameterizedTest
  @ValueSource(strings = {"paused = true", "override = '{0,NULL,NULL,NULL}'"})
  void butNotInAQueueThatIsPausedOrLimited(String change) {
    Catbird catbird = db.catbird();
    start(catbird);
    Wait.until(
        () -> {
          catbird.awaitJob(catbird.enqueue(TEXT, "warm").id(), Wait.LIMIT);
          return startedDirectly.get();
        });

    db.execute("UPDATE cb_queues SET " + change);
    long id = catbird.enqueue(TEXT, "held").id();

    assertThat(Jobs.status(catbird, id).state()).isEqualTo(JobState.READY);
    db.execute("UPDATE cb_queues SET paused = false, override = NULL");
    Jobs.awaitUntroubled(catbird, List.of(id));
  }

  @ParameterizedTest
  @EnumSource(names = {"CLOSE_INSTEAD_OF_REPLY", "SILENCE_INSTEAD_OF_REPLY"})
  void andRunsItWithinTheClaimDurationIfTheReplyIsLost(TcpProxy.Fault fault) {
    db.catbird();
    TcpProxy proxy = db.closeLater(new TcpProxy());
    Future<Void> replyLost = proxy.failOn("type, owner, token)", fault);
    Catbird catbird = db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())));
    start(catbird);
    CompletableFuture.runAsync(
        () -> {
          while (!replyLost.isDone()) {
            catbird.awaitJob(catbird.enqueue(TEXT, "job").id(), Wait.LIMIT);
          }
        },
        work -> new Thread(work).start());
    Wait.until(replyLost::isDone);
    Instant lostAt = db.now();

    List<Long> ids = db.query(Long.class, "SELECT id FROM cb_job_overview");
    Jobs.awaitUntroubled(db.catbird(), ids);

    assertThat(db.now()).isBefore(lostAt.plus(Leases.TAKEOVER_LIMIT));
    assertThat(recorder.startedIds()).containsExactlyInAnyOrderElementsOf(ids);
    proxy.closeSilenced();
  }

  @Test
  void andAStricterIsolationFailsNoEnqueue() throws Exception {
    db.catbird();
    Catbird catbird =
        db.newCatbird(
            db.newPool(config -> config.setTransactionIsolation("TRANSACTION_SERIALIZABLE")));
    start(catbird);

    // Until an enqueue has taken the direct way, and met a change to its worker's row there.
    boolean conflicted;
    do {
      Connection other = db.begin();
      Sql.execute(other, "LOCK TABLE " + db.schema() + ".cb_messages IN SHARE MODE");
      Future<Enqueued> enqueued =
          CompletableFuture.supplyAsync(
              () -> catbird.enqueue(TEXT, "job"), work -> new Thread(work).start());
      Wait.until(() -> db.queryLong(WAITING_WRITES, "%cb_next_id()%") > 0);
      conflicted = db.queryLong(WAITING_WRITES, "%type, owner, token)%") > 0;
      if (conflicted) {
        Sql.execute(other, "UPDATE " + db.schema() + ".cb_workers SET epoch = epoch + 1");
      }
      other.commit();
      other.close();
      Jobs.awaitUntroubled(catbird, List.of(enqueued.get().id()));
    } while (!conflicted);

    assertThat(recorder.startedIds())
        .containsExactlyInAnyOrderElementsOf(
            db.query(Long.class, "SELECT id FROM cb_job_overview"));
  }

  @Test
  void butNeverAheadOfTheJobsThatItFindsWaiting() throws SQLException {
    Catbird catbird = db.catbird();
    JobType<Void> single = Queue.named("single").withConcurrency(1).jobType("single");
    List<Long> backlog = Jobs.enqueue(catbird, single, 20);
    // Polling reads this table, and so cannot find the backlog before the new job is hinted.
    Connection locker = db.begin();
    Sql.execute(locker, "LOCK TABLE " + db.schema() + ".cb_news");
    db.start(catbird.runtime().withListener(recorder).handle(single, job -> {}));

    long last = catbird.enqueue(single.job()).id();
    for (int poll = 0; poll < 3; poll++) {
      String since = db.now().toString();
      Wait.until(() -> db.queryLong(POLLS_HELD_UP, since) > 0);
    }
    locker.rollback();

    recorder.awaitCompleted(backlog.size() + 1);
    assertThat(recorder.startedIds()).startsWith(backlog.get(0)).endsWith(last);
  }

  @Test
  void butNoHandlerInheritsTheCallersThreadLocals() {
    Catbird catbird = db.catbird();
    ThreadLocal<String> user = new InheritableThreadLocal<>();
    List<String> seen = new CopyOnWriteArrayList<>();
    JobType<Void> other = Queue.named("other").jobType("other");
    db.start(
        catbird
            .runtime()
            .handle(other, job -> {})
            .handle(TEXT, job -> seen.add(String.valueOf(user.get()))));
    // Only polling finds these, and it has ended one round when it finds the second.
    for (int round = 0; round < 2; round++) {
      long id = db.queryLong("SELECT id FROM cb_enqueue('other', delay => '1.1 seconds')");
      catbird.awaitJob(id, Wait.LIMIT);
    }

    user.set("caller");
    try {
      catbird.awaitJob(catbird.enqueue(TEXT, "first").id(), Wait.LIMIT);
    } finally {
      user.remove();
    }

    assertThat(seen).containsExactly("null");
  }

  private void start(Catbird catbird) {
    db.start(
        catbird
            .runtime()
            .withListener(recorder)
            .handle(
                TEXT,
                job -> startedDirectly.set(db.queryLong(WRITTEN_ONCE.formatted(job.id())) == 1)));
  }
}
