package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** What a claim reads must not depend on what else the tables hold. */
// Alone, because any test that creates a schema makes every session drop its prepared plans.
@Isolated
class ClaimCostTest {
  /** Enough that a scan reads thousands of buffers. Try {@code -Dbacklog=1000000} too. */
  private static final int BACKLOG = Integer.getInteger("backlog", 100_000);

  /** For a statement on a few jobs. The smallest index of a backlog has nearly twice as many. */
  private static final long FEW_BUFFERS = 150;

  private static final int CONCURRENCY = 3;
  private static final Queue QUEUE = Queue.named("work").withConcurrency(CONCURRENCY);
  private static final JobType<Void> JOB = QUEUE.jobType("job");

  /** Slow enough that jobs are claimed only as handlers become free. */
  private static final JobHandler<Void> SLOW = job -> Thread.sleep(30);

  private static final String ROWS_READ =
      """
      SELECT ((SELECT sum(seq_tup_read) FROM pg_stat_user_tables
               WHERE schemaname = current_schema() AND relname <> 'metered')
            + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes
               WHERE schemaname = current_schema()))::bigint""";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final Recorder recorder = new Recorder();
  private StatementMeter meter;

  @BeforeEach
  void keepStatisticsAsTheTestLeavesThem() {
    meter = new StatementMeter(db);
    for (String table : List.of("cb_jobs", "cb_messages", "cb_job_results")) {
      db.execute("ALTER TABLE " + table + " SET (autovacuum_enabled = false)");
    }
  }

  @Test
  void claimCostStaysFlatUnderAnOldSnapshot() throws SQLException {
    Connection report = db.begin();
    report.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.execute(report, "SELECT 1");
    start(db.catbird(), job -> {});
    runOneByOne();
    long before = meter.medianBuffersOfAClaim();

    Jobs.enqueue(db.catbird(), JOB, BACKLOG);
    recorder.awaitCompleted(BACKLOG);
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_jobs") == 0);
    meter.reset();
    runOneByOne();

    // Deeper indexes cost a few buffers more; walking the dead entries would cost thousands.
    assertThat(meter.medianBuffersOfAClaim()).isBetween(1L, before + 30);
  }

  @Test
  void statementsPreparedOnAnEmptyTableDoNotScanAFullOne() {
    db.execute("VACUUM ANALYZE cb_jobs, cb_messages, cb_job_results");
    HikariDataSource pool =
        db.newPool(
            config -> {
              config.setMaximumPoolSize(3);
              config.setAllowPoolSuspension(true);
              config.addDataSourceProperty("prepareThreshold", "1");
            });
    JobType<Void> retried = QUEUE.jobType("retried").withBackoff(Backoff.fixed(Duration.ZERO));
    Catbird worker = db.newCatbird(pool);
    CatbirdRuntime runtime =
        db.start(
            worker
                .runtime()
                .withListener(recorder)
                .handle(JOB, SLOW)
                .handle(retried, ClaimCostTest::failOnce));
    Jobs.enqueue(db.catbird(), retried, 30);
    recorder.awaitCompleted(30);

    // Held still meanwhile, because any plan must step over rows that are not yet committed.
    pool.getHikariPoolMXBean().suspendPool();
    Jobs.enqueue(db.catbird(), JOB, BACKLOG);
    pool.getHikariPoolMXBean().resumePool();
    db.catbird()
        .enqueueAll(Collections.nCopies(10, retried.job().withPriority(1)))
        .forEach(job -> Jobs.awaitCompleted(db.catbird(), job.id()));
    recorder.awaitCompleted(recorder.completed() + 20);
    runtime.close();

    assertNothingScanned(pool);
  }

  @Test
  void jobsDueLaterOrOnAnotherQueueAddNothingToAClaim() {
    NewJob<Void> later = JOB.job().withDelay(Duration.ofDays(1));
    db.catbird().enqueueAll(Collections.nCopies(BACKLOG / 2, later));
    db.catbird().enqueueAll(Collections.nCopies(BACKLOG / 2, later.withPriority(1)));
    Jobs.enqueue(db.catbird(), Queue.named("other").jobType("other"), BACKLOG);
    CatbirdRuntime runtime = start(db.catbird(), job -> {});

    runOneByOne();
    runtime.close();

    assertNothingScanned(db.pool());
  }

  @Test
  void nestedLoopPlanClaimsNoMoreThanWasAskedFor() {
    // With one row in the statistics, running a subquery again for each row looks free.
    Jobs.enqueue(db.catbird(), JOB, 1);
    db.execute("ANALYZE cb_jobs, cb_messages");
    Jobs.enqueue(db.catbird(), JOB, 200);
    String onlyNestedLoops =
        Stream.of("hashjoin", "mergejoin", "hashagg", "material", "sort")
            .map(method -> "SET enable_" + method + " = off")
            .collect(Collectors.joining(";"));

    start(db.newCatbird(db.newPool(config -> config.setConnectionInitSql(onlyNestedLoops))), SLOW);
    recorder.awaitCompleted(20);

    assertThat(meter.claimSizes()).isNotEmpty().allMatch(size -> size <= CONCURRENCY);
  }

  private CatbirdRuntime start(Catbird catbird, JobHandler<Void> handler) {
    return db.start(catbird.runtime().withListener(recorder).handle(JOB, handler));
  }

  private static void failOnce(Job<Void> job) throws Exception {
    SLOW.handle(job);
    if (job.attempt() == 1) {
      throw new IOException("first attempt");
    }
  }

  private void runOneByOne() {
    for (int i = 0; i < 15; i++) {
      // With a time, so that it is claimed by a statement of its own and not by its enqueue.
      Jobs.awaitCompleted(db.catbird(), db.catbird().enqueue(JOB.job().withDueAt(db.now())).id());
    }
  }

  /** The total covers the polling and upkeep too, which the meter does not see. */
  private void assertNothingScanned(HikariDataSource workerPool) {
    assertThat(meter.buffers()).isNotEmpty().allMatch(buffers -> buffers < FEW_BUFFERS);
    // A session reports its counters at the latest when it ends.
    workerPool.close();
    db.pool().close();
    Wait.until(() -> Sessions.count(db) == 0);
    Wait.untilAsserted(() -> assertThat(db.queryLong(ROWS_READ)).isBetween(1L, BACKLOG / 4L));
  }
}
