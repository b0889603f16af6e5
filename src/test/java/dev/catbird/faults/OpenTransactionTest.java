package dev.catbird.faults;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Enqueued;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A user's transaction that stays open holds up what needs its locks, and nothing else. */
class OpenTransactionTest extends DatabaseFixture {
  private static final Queue QUEUE = Queue.named("main");
  private static final JobType<Void> UNIQUE = QUEUE.jobType("unique");
  private static final JobType<Void> OTHER = Queue.named("other").jobType("other");

  @Test
  void completionsThatWaitForItsKeyHoldUpNoOtherCompletion() throws SQLException {
    JobType<Void> parent = QUEUE.jobType("parent");
    AtomicInteger returned = new AtomicInteger();
    Connection tx = holdingTheKey();
    List<Enqueued> parents = catbird().enqueueAll(Collections.nCopies(150, parent.job()));
    db.start(
        catbird()
            .runtime()
            .handle(OTHER, job -> {})
            .handle(
                parent,
                job -> {
                  job.enqueue(UNIQUE.job().withUniqueKey("k"));
                  returned.incrementAndGet();
                }));
    Wait.until(() -> returned.get() == parents.size());

    assertThat(awaitJob(catbird().enqueue(OTHER.job()).id()).state()).isEqualTo(JobState.COMPLETED);
    tx.commit();
    parents.forEach(job -> assertThat(awaitJob(job.id()).attempts()).isEqualTo(1));
  }

  @Test
  void aScheduleThatWaitsForItsKeyHoldsUpNoOtherSchedule() throws SQLException {
    holdingTheKey();
    db.start(
        catbird()
            .runtime()
            .schedule(Schedule.every("unique", ofMillis(50), UNIQUE.job().withUniqueKey("k")))
            .schedule(Schedule.every("other", ofMillis(50), OTHER.job())));

    Wait.until(() -> catbird().jobs(JobFilter.all().withQueue("other")).count().value() >= 5);
  }

  @Test
  void aDroppedJobWhoseKeyItTookHoldsUpNoOtherTimer() throws SQLException {
    catbird().enqueue(UNIQUE.job().withUniqueKey("k"));
    Puller<Void> puller = catbird().pull(UNIQUE);
    puller.delete(puller.claim(ofHours(1)).orElseThrow());
    holdingTheKey();
    long expiring = catbird().enqueue(OTHER.job().withTimeToLive(ofMinutes(1))).id();
    db.advanceClock(ofMinutes(2));

    assertThat(puller.claim(ofHours(1))).isEmpty();
    assertThat(status(expiring).state()).isEqualTo(JobState.EXPIRED);
  }

  private Connection holdingTheKey() throws SQLException {
    catbird();
    Connection tx = db.begin();
    catbird().on(tx).enqueue(UNIQUE.job().withUniqueKey("k"));
    return tx;
  }
}
