package dev.catbird.streams;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.stream.Subscription;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What these tests share: a database, numbered messages, and short ways to ask about them. */
abstract class StreamFixture {
  static final Queue QUEUE = Queue.named("main");

  /** Retried at once, so that no test waits for a backoff. */
  static final JobType<Integer> NUMBER =
      QUEUE.jobType("number", Integer.class).withBackoff(Backoff.fixed(Duration.ZERO));

  static final Subscription ALL =
      Subscription.fromOldest("all").withBackoff(ofMillis(1), ofMillis(5));

  @RegisterExtension final TestDatabase db = new TestDatabase();

  Catbird catbird() {
    return db.catbird();
  }

  /** A Catbird that shares only the database with {@link #catbird}. */
  Catbird otherProcess() {
    catbird();
    return db.newCatbird(db.pool());
  }

  /** Publishes the numbers, and has them given positions as one run. */
  void publish(int first, int last) {
    catbird().publishAll(range(first, last).stream().map(n -> NewMessage.of("number", n)).toList());
    catbird().lastPosition();
  }

  List<Message> readAll(String... patterns) {
    List<Message> all = new ArrayList<>();
    Page page = catbird().readAfter(catbird().oldestPosition() - 1, 10_000, patterns);
    while (!page.messages().isEmpty()) {
      all.addAll(page.messages());
      page = catbird().readAfter(page.position(), 10_000, patterns);
    }
    return all;
  }

  CursorStatus cursorStatus(String name) {
    return catbird().cursors().stream().filter(c -> c.name().equals(name)).findAny().orElseThrow();
  }

  void awaitPosition(Subscription subscription, long position) {
    Wait.untilAsserted(
        () -> assertThat(cursorStatus(subscription.name()).position()).isEqualTo(position));
  }

  JobStatus status(long id) {
    return catbird().jobStatus(id).orElseThrow();
  }

  JobState awaitEnd(long id) {
    return catbird().awaitJob(id, Wait.LIMIT).state();
  }

  long rows(String table) {
    return db.queryLong("SELECT count(*) FROM " + table);
  }

  static List<Integer> range(int first, int last) {
    return IntStream.rangeClosed(first, last).boxed().toList();
  }

  static List<Integer> numbers(List<Message> messages) {
    return messages.stream().map(message -> message.payload(Integer.class)).toList();
  }

  static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "background");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  static <T> T resultOf(Future<T> future) throws Exception {
    return future.get(Wait.LIMIT.toSeconds(), SECONDS);
  }

  static void awaitOpen(CountDownLatch latch) {
    Wait.until(() -> latch.getCount() == 0);
  }

  static void blockUntilInterrupted() throws InterruptedException {
    new CountDownLatch(1).await();
  }
}
