package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.catbird.Catbird;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Storage;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real server that loses its unlogged tables under a running runtime. */
class UnloggedCrashTest {
  private static final JobType<Void> HELD = Leases.QUEUE.jobType("held");
  private static final JobType<Void> LIMITED =
      Queue.named("limited")
          .withClaimDuration(Leases.CLAIM)
          .withGlobalConcurrency(1)
          .jobType("limited");
  private static final Queue PAUSED = Queue.named("paused");

  @RegisterExtension static final RestartableServer SERVER = new RestartableServer();

  @RegisterExtension
  final TestDatabase db = new TestDatabase(SERVER.jdbcUrl()).withStorage(Storage.UNLOGGED);

  private final Recorder recorder = new Recorder();
  private final List<Message> consumed = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Job<Void>> claimed = new CompletableFuture<>();

  @Test
  void workIsLostAndAllElseGoesOnAfterACrashAndAfterAPromotion() throws Exception {
    db.catbird().pause(PAUSED);
    db.catbird().saveSchedule(Schedule.every("daily", Duration.ofDays(1), LIMITED.job()));
    db.start(
        db.newCatbird(db.newPool(config -> config.setConnectionTimeout(250)))
            .runtime()
            .withListener(recorder)
            .handle(
                HELD,
                job -> {
                  claimed.complete(job);
                  new CountDownLatch(1).await();
                })
            .handle(LIMITED, job -> {})
            .consume(
                Subscription.fromOldest("all", "#").withClaimDuration(Leases.CLAIM),
                consumed::addAll));
    db.catbird().enqueue(HELD.job());
    Wait.until(claimed::isDone);
    Reached beforeCrash = useEverything(db.catbird());

    SERVER.crash();
    Reached beforePromotion = assertGoesOnAfter(beforeCrash);

    SERVER.stop();
    SERVER.startAsStandby();
    Wait.until(() -> recorder.errors.stream().anyMatch(e -> e.toString().contains("0A000")));
    SERVER.promote();
    assertGoesOnAfter(beforePromotion);
  }

  @Test
  void idsThatTheLogNeverHeardOfAreNotGivenAgain() throws Exception {
    List<Long> before = Jobs.enqueue(db.catbird(), HELD, 3);
    // As a standby has it that was behind. The second write makes the first durable.
    db.execute("SELECT setval('cb_ids', 1, false)");
    db.catbird().pause(PAUSED);

    SERVER.crash();

    Catbird catbird = db.newCatbird(db.newPool(config -> {}));
    try (var undone = db.begin()) {
      long open = catbird.on(undone).enqueue(HELD.job()).id();
      assertThat(open).isGreaterThan(before.get(2));
      assertThat(Jobs.enqueue(catbird, HELD, 3)).allMatch(id -> id > open);
    }
  }

  private record Reached(long id, long position) {}

  private Reached useEverything(Catbird catbird) {
    Jobs.awaitCompleted(catbird, catbird.enqueue(LIMITED.job().withDeduplicationKey("k")).id());
    Jobs.awaitCompleted(catbird, catbird.runScheduleNow("daily").id());
    long message = catbird.publish("topic", 1).id();
    Wait.until(() -> consumed.stream().anyMatch(each -> each.id() == message));
    var page = catbird.cursor("plain", "#").read(10);
    assertThat(page.messages()).extracting(Message::id).containsExactly(message);
    assertThat(catbird.cursor("plain", "#").acknowledge(page)).isTrue();
    return new Reached(catbird.enqueue(PAUSED.jobType("lost").job()).id(), page.position());
  }

  private Reached assertGoesOnAfter(Reached before) throws Exception {
    // The earlier pools have only dead connections.
    Catbird catbird = db.newCatbird(db.newPool(config -> {}));
    assertThat(catbird.jobStatus(before.id())).isEmpty();
    assertThat(catbird.queueStatus(PAUSED).isPaused()).isTrue();
    assertThat(catbird.jobType("held").name()).isEqualTo("held");
    try (var tx = db.begin()) {
      assertThatExceptionOfType(ClaimLostException.class)
          .isThrownBy(() -> catbird.on(tx).complete(claimed.join()));
    }
    assertThatExceptionOfType(PositionExpiredException.class)
        .isThrownBy(() -> catbird.readAfter(before.position(), 10, "#"));

    Reached after = useEverything(catbird);
    assertThat(after.id()).isGreaterThan(before.id());
    assertThat(after.position()).isGreaterThan(before.position());
    assertThat(consumed).extracting(Message::position).isSorted();
    return after;
  }
}
