package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Claims that the process and the database disagree about. */
class LostClaimTest {
  private static final Queue QUEUE = Leases.QUEUE;
  private static final JobType<Void> RETURNS = QUEUE.jobType("returns");
  private static final JobType<Void> THROWS = QUEUE.jobType("throws");
  private static final JobType<Void> FAILS = QUEUE.jobType("fails").withMaxAttempts(1);
  private static final JobType<Void> WRITES = QUEUE.jobType("writes");
  private static final List<JobType<Void>> ALL = List.of(RETURNS, THROWS, FAILS, WRITES);

  @RegisterExtension final TestDatabase db = new TestDatabase();

  // Only the heartbeat is cut off, so the process cannot learn of its loss and stop its handlers:
  // nothing but the database stands between their outcomes and the jobs.
  @Test
  void processThatLostItsClaimsCanNeitherCompleteNorFailTheJobs() {
    Catbird catbird = db.catbird();
    Ledger ledger = Ledger.create(db);
    List<Long> ids = Jobs.ids(catbird.enqueueAll(ALL.stream().map(JobType::job).toList()));
    TcpProxy heartbeats = db.closeLater(new TcpProxy());
    Recorder first = new Recorder();
    CountDownLatch firstMayEnd = new CountDownLatch(1);
    JobHandler<Void> throwing =
        job -> {
          firstMayEnd.await();
          throw new IOException("too late");
        };
    db.start(
        db.newCatbird(db.pool())
            .runtime()
            .withListener(first)
            .withDirectDataSource(DataSources.unpooled(heartbeats.jdbcUrl()))
            .handle(RETURNS, job -> firstMayEnd.await())
            .handle(THROWS, throwing)
            .handle(FAILS, throwing)
            .handleInTransaction(
                WRITES,
                (job, tx) -> {
                  ledger.write(tx, "first");
                  firstMayEnd.await();
                }));
    first.awaitStarted(ids.size());

    heartbeats.cut();
    Recorder second = new Recorder();
    CountDownLatch secondMayEnd = new CountDownLatch(1);
    RuntimeBuilder successor = catbird.runtime().withListener(second);
    ALL.forEach(type -> successor.handle(type, job -> secondMayEnd.await()));
    db.start(successor);
    second.awaitStarted(ids.size());
    firstMayEnd.countDown();

    Wait.untilAsserted(() -> assertThat(first.lost).containsExactlyInAnyOrderElementsOf(ids));
    assertThat(ids).allMatch(id -> Jobs.status(catbird, id).state() == JobState.RUNNING);
    secondMayEnd.countDown();
    Jobs.awaitUntroubled(catbird, ids);
    assertThat(ledger.entries(db)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"CLOSE_INSTEAD_OF_REPLY", "SILENCE_INSTEAD_OF_REPLY"})
  void jobsOfAClaimWhoseReplyWasLostRunWithinTheClaimDuration(TcpProxy.Fault fault) {
    StatementMeter meter = new StatementMeter(db);
    List<Long> ids = Jobs.enqueue(db.catbird(), RETURNS, 5);
    TcpProxy proxy = db.closeLater(new TcpProxy());
    Future<Void> replyLost = proxy.failOn("SET owner", fault);
    Recorder recorder = new Recorder();
    db.start(
        db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())))
            .runtime()
            .withListener(recorder)
            .handle(RETURNS, job -> {}));
    Wait.until(replyLost::isDone);
    Instant lostAt = db.now();

    Jobs.awaitUntroubled(db.catbird(), ids);

    assertThat(db.now()).isBefore(lostAt.plus(Leases.TAKEOVER_LIMIT));
    assertThat(meter.claimSizes()).as("the lost claim, and another").containsExactly(5L, 5L);
    assertThat(recorder.startedIds()).containsExactlyInAnyOrderElementsOf(ids);
  }
}
