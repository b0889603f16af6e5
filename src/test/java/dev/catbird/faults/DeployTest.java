package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.codec.Json;
import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Processes that stop, and versions of the code that run side by side. */
class DeployTest {
  record Order(long quantity, boolean gift) {}

  private static final int CONCURRENCY = 2;
  private static final Queue QUEUE = Queue.named("work").withConcurrency(CONCURRENCY);
  private static final JobType<Void> FAST = QUEUE.jobType("fast");
  private static final JobType<Void> SLOW = QUEUE.jobType("slow");
  private static final JobType<Order> ORDER = QUEUE.jobType("order", Order.class);
  private static final JobType<Json> ORDER_AS_STORED = QUEUE.jobType("order", Json.class);

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final Recorder oldCode = new Recorder();
  private final Recorder newCode = new Recorder();
  private final CountDownLatch slowMayEnd = new CountDownLatch(1);

  @Test
  void bufferedJobsAreReleasedWhileRunningOnesGetTheirGrace() throws Exception {
    Catbird catbird = db.catbird();
    StatementMeter meter = new StatementMeter(db);
    CatbirdRuntime old = startOldCode();
    // Fast jobs teach the runtime to claim ahead.
    int fast = 2000;
    Jobs.enqueue(catbird, FAST, fast);
    oldCode.awaitCompleted(fast);
    meter.reset();
    List<Long> slow = Jobs.enqueue(catbird, SLOW, 20);
    oldCode.awaitStarted(fast + CONCURRENCY);
    // How many it claims ahead depends on how fast this machine ran the others.
    assertThat(meter.claimSizes()).as("the old code's claims").anyMatch(size -> size > CONCURRENCY);

    Future<Boolean> graceful = Background.call(() -> old.shutdown(Duration.ofMinutes(1)));
    db.start(catbird.runtime().withListener(newCode).handle(SLOW, job -> {}));

    newCode.awaitCompleted(slow.size() - CONCURRENCY);
    assertThat(graceful).isNotDone();
    slowMayEnd.countDown();
    assertThat(graceful.get()).isTrue();
    Jobs.awaitUntroubled(catbird, slow);
    assertThat(newCode.started).hasSize(slow.size() - CONCURRENCY).noneMatch(Job::mayHaveRunBefore);
  }

  @Test
  void jobThatOutlastsTheGraceIsGivenBackWithNoAttemptUsed() {
    Catbird catbird = db.catbird();
    long id = catbird.enqueue(SLOW.job()).id();
    CatbirdRuntime old = startOldCode();
    oldCode.awaitStarted(1);

    assertThat(old.shutdown(Duration.ofMillis(100))).isFalse();

    assertThat(Jobs.status(catbird, id).state()).isEqualTo(JobState.READY);
    db.start(catbird.runtime().withListener(newCode).handle(SLOW, job -> {}));
    Jobs.awaitUntroubled(catbird, List.of(id));
    assertThat(newCode.started).singleElement().matches(Job::mayHaveRunBefore);
  }

  @Test
  void oldCodeLeavesJobsOfATypeItDoesNotKnow() {
    Catbird catbird = db.catbird();
    StatementMeter meter = new StatementMeter(db);
    JobType<Void> added = QUEUE.jobType("added");
    List<Long> unknown = Jobs.enqueue(catbird, added, 10);
    startOldCode();

    Jobs.runOne(catbird, FAST);

    assertThat(meter.claimSizes()).containsExactly(1L);
    db.start(catbird.runtime().handle(added, job -> {}));
    Jobs.awaitUntroubled(catbird, unknown);
  }

  @Test
  void payloadThatNoLongerDecodesFailsAloneAndCanBeRetried() {
    Catbird catbird = db.catbird();
    NewJob<Order> good = ORDER.job(new Order(1, false));
    Json stale = Json.of("{\"quantity\": \"a dozen\", \"gift\": false}");
    List<Long> ids = Jobs.ids(catbird.enqueueAll(List.of(good, ORDER_AS_STORED.job(stale), good)));
    CatbirdRuntime broken = db.start(catbird.runtime().handle(ORDER, job -> {}));

    JobStatus failed = Jobs.awaitFailed(catbird, ids.get(1));
    assertThat(failed.errors().get(0).text()).contains("CodecException", "quantity", "Caused by");
    Jobs.awaitUntroubled(catbird, List.of(ids.get(0), ids.get(2)));

    broken.close();
    AtomicReference<Json> seen = new AtomicReference<>();
    db.start(catbird.runtime().handle(ORDER_AS_STORED, job -> seen.set(job.payload())));
    assertThat(catbird.retryJob(failed.id())).isTrue();
    Jobs.awaitCompleted(catbird, failed.id());
    assertThat(seen).hasValue(stale);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          quantity | {"count": 3, "gift": true}
          gift     | {"quantity": 3, "present": true}""")
  void renamedNumberOrBooleanFailsTheJob(String field, String stored) {
    Catbird catbird = db.catbird();
    long id = catbird.enqueue(ORDER_AS_STORED, Json.of(stored)).id();

    db.start(catbird.runtime().withListener(newCode).handle(ORDER, job -> {}));

    assertThat(Jobs.awaitFailed(catbird, id).errors().get(0).summary()).contains(field);
    assertThat(newCode.started).isEmpty();
  }

  private CatbirdRuntime startOldCode() {
    return db.start(
        db.catbird()
            .runtime()
            .withListener(oldCode)
            .handle(FAST, job -> {})
            .handle(SLOW, job -> slowMayEnd.await()));
  }
}
