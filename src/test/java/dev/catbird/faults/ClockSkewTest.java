package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The database's clock is moved, which leaves the application's an hour off. */
class ClockSkewTest {
  private static final JobType<Void> QUICK = Leases.QUEUE.jobType("quick");
  private static final JobType<Void> LONG = Leases.QUEUE.jobType("long");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest(name = "database ahead by {0} h")
  @ValueSource(ints = {-1, 1})
  void nothingRunsEarlyOrIsTakenOverEarly(int hours) {
    db.advanceClock(Duration.ofHours(hours));
    Catbird catbird = db.catbird();
    Recorder recorder = new Recorder();
    CountDownLatch mayEnd = new CountDownLatch(1);
    for (int i = 0; i < 2; i++) {
      db.start(
          db.newCatbird(db.pool())
              .runtime()
              .withListener(recorder)
              .handle(QUICK, job -> {})
              .handle(LONG, job -> mayEnd.await()));
    }
    Duration delay = Duration.ofMinutes(30);
    List<Long> later =
        List.of(
            catbird.enqueue(QUICK.job().withDelay(delay)).id(),
            catbird.enqueue(QUICK.job().withDueAt(db.now().plus(delay))).id());
    long running = catbird.enqueue(LONG.job()).id();
    recorder.awaitStarted(1);

    Leases.outlive(db);
    mayEnd.countDown();

    Jobs.awaitUntroubled(catbird, List.of(running));
    assertThat(recorder.startedIds()).containsExactly(running);
    assertThat(later).allMatch(id -> Jobs.status(catbird, id).state() == JobState.SCHEDULED);
    db.advanceClock(delay);
    Jobs.awaitUntroubled(catbird, later);
  }
}
