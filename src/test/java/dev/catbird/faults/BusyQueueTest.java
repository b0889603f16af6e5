package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A busy queue passes no job over, and a busy process keeps none from an idle one. */
class BusyQueueTest {
  private static final int CONCURRENCY = 2;
  private static final Queue QUEUE = Queue.named("work").withConcurrency(CONCURRENCY);
  private static final JobType<Void> FILLER = QUEUE.jobType("filler");
  private static final JobType<Void> WATCHED = QUEUE.jobType("watched");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final Recorder recorder = new Recorder();

  @ParameterizedTest(name = "wake-up lost: {0}")
  @ValueSource(booleans = {false, true})
  void lateCommitStartsWithinTwoSeconds(boolean wakeUpLost) throws SQLException {
    Catbird catbird = db.catbird();
    Connection tx = db.begin();
    long late = catbird.on(tx).enqueue(WATCHED.job()).id();
    db.advanceClock(Duration.ofMinutes(1));
    Jobs.enqueue(catbird, FILLER, 10_000);
    TcpProxy listening = db.closeLater(new TcpProxy());
    int fillerMillis = 10;
    AtomicInteger completedAtStart = new AtomicInteger();
    db.start(
        catbird
            .runtime()
            .withListener(recorder)
            .withDirectDataSource(DataSources.unpooled(listening.jdbcUrl()))
            .handle(FILLER, job -> Thread.sleep(fillerMillis))
            .handle(WATCHED, job -> completedAtStart.set(recorder.completed())));
    recorder.awaitCompleted(50);

    if (wakeUpLost) {
      listening.cut();
    }
    tx.commit();
    int completedAtCommit = recorder.completed();
    Jobs.awaitCompleted(catbird, late);

    // Counted in jobs that overtook it, of which a slow machine only has fewer.
    int twoSecondsOfJobs = CONCURRENCY * 2000 / fillerMillis;
    assertThat(completedAtStart.get() - completedAtCommit).isLessThan(twoSecondsOfJobs);
  }

  @Test
  void slowJobsAfterFastOnesAreSharedWithAnIdleProcess() {
    Catbird catbird = db.catbird();
    CountDownLatch never = new CountDownLatch(1);
    CountDownLatch busyHasClaimed = new CountDownLatch(CONCURRENCY);
    db.start(
        catbird
            .runtime()
            .withListener(recorder)
            .handle(FILLER, job -> {})
            .handle(
                WATCHED,
                job -> {
                  busyHasClaimed.countDown();
                  never.await();
                }));
    Recorder idle = new Recorder();
    db.start(
        db.newCatbird(db.pool())
            .runtime()
            .withListener(idle)
            .handle(WATCHED, job -> busyHasClaimed.await()));
    Jobs.enqueue(catbird, FILLER, 20_000);
    recorder.awaitCompleted(20_000);

    Jobs.enqueue(catbird, WATCHED, 50);

    idle.awaitCompleted(50 - CONCURRENCY);
    assertThat(idle.started).noneMatch(Job::mayHaveRunBefore);
  }
}
