package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.stream.Subscription;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.PoolMeter;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What a runtime with nothing to do asks of the server. */
class IdleTest extends DatabaseFixture {
  private static final JobType<Void> TICK = Queue.named("ticks").jobType("tick");

  /** Longer than the time between two heartbeats. */
  private static final int WINDOW_SECONDS = 6;

  private final PoolMeter meter = new PoolMeter();

  @Test
  void anIdleRuntimeRunsUnderFiveStatementsASecondAndStillFindsWorkThatSendsNoHint() {
    AtomicInteger ticks = new AtomicInteger();
    AtomicInteger consumed = new AtomicInteger();
    Subscription elsewhere = Subscription.fromOldest("held-elsewhere", "other.#");
    db.start(catbird().runtime().consume(elsewhere, messages -> {}));
    Wait.until(() -> rows("cb_cursors WHERE holder IS NOT NULL") == 1);
    RuntimeBuilder runtime =
        db.newCatbird(meter.around(db.pool()))
            .runtime()
            .withStreamRetention(Duration.ofDays(1))
            .consume(elsewhere, messages -> {})
            .handle(TICK, job -> ticks.incrementAndGet());
    for (int n = 0; n < 200; n++) {
      runtime.handle(Queue.named("queue-" + n).jobType("type-" + n), job -> {});
    }
    for (int n = 0; n < 5; n++) {
      runtime
          .schedule(Schedule.every("schedule-" + n, Duration.ofDays(3650), TICK.job()))
          .consume(
              Subscription.fromOldest("subscription-" + n, "news.#"),
              messages -> consumed.addAndGet(messages.size()));
    }
    db.start(runtime);

    // A runtime polls quickly at first, so the first window may be over.
    Wait.untilAsserted(
        () -> {
          int before = meter.statements();
          long start = System.nanoTime();
          Thread.sleep(WINDOW_SECONDS * 1000);
          assertThat((meter.statements() - before) * 1e9 / (System.nanoTime() - start))
              .isBetween(0.1, 4.9);
        });

    db.execute("UPDATE cb_schedules SET next_at = cb_now() WHERE name = 'schedule-0'");
    db.execute(
        "SELECT cb_add_messages('{}', '{news.1}', '{}', ARRAY['1'::bytea], '{}', '{}', NULL)");
    Wait.until(() -> ticks.get() == 1 && consumed.get() == 5);
    Wait.until(() -> rows("cb_cursors WHERE position = 1") == 6);
    db.execute("UPDATE cb_cursors SET position = 0 WHERE name = 'subscription-0'");
    Wait.until(() -> consumed.get() == 6);
  }

  @Test
  void pollingOnASerializablePoolTakesNoPredicateLockOnJobs() throws Exception {
    catbird();
    try (Connection report = db.begin()) {
      // The server keeps predicate locks for as long as an overlapping transaction is open.
      report.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      Sql.execute(report, "SELECT 1");
      var pool = db.newPool(config -> config.setTransactionIsolation("TRANSACTION_SERIALIZABLE"));
      db.start(db.newCatbird(pool).runtime().handle(TICK, job -> {}));
      awaitJob(catbird().enqueue(TICK.job().withDelay(Duration.ofMillis(1100))).id());

      assertThat(
              rows(
                  """
                  pg_locks WHERE mode = 'SIReadLock' AND relation IN (
                    SELECT indexrelid FROM pg_index WHERE indrelid = $$cb_jobs$$::regclass)"""))
          .isZero();
    }
  }
}
