package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class ConcurrencyTest extends FeatureTest {
  @Test
  void aQueueRunsExactlyAsManyHandlersAsItsOverrideAllows() {
    Gate gate = new Gate();
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    List<Enqueued> jobs = catbird().enqueueAll(numberedJobs(200));
    db.start(
        catbird()
            .runtime()
            .queue(QUEUE.withConcurrency(3))
            .handle(
                TEXT,
                job -> {
                  most.accumulateAndGet(running.incrementAndGet(), Math::max);
                  gate.pass();
                  running.decrementAndGet();
                }));

    gate.awaitArrivals(3);
    assertThat(status(jobs.get(3).id()).state()).isEqualTo(READY);
    gate.open();
    gate.awaitArrivals(200);
    assertThat(most).hasValue(3);
  }

  @Test
  void aFullQueueDoesNotHoldUpAnother() {
    Gate gate = new Gate();
    JobType<Void> slow = Queue.named("slow").withConcurrency(1).jobType("slow");
    db.start(catbird().runtime().handle(slow, job -> gate.pass()).handle(TEXT, job -> {}));
    catbird().enqueueAll(List.of(slow.job(), slow.job()));
    gate.awaitArrivals(1);

    assertThat(awaitEnd(enqueue("quick")).state()).isEqualTo(COMPLETED);
    assertThat(gate.arrivals()).isEqualTo(1);
  }

  @Test
  void typesOfOneQueueReachTheirOwnHandlers() {
    JobType<Integer> number = QUEUE.jobType("number", Integer.class);
    Map<Long, Object> seen = new ConcurrentHashMap<>();
    db.start(
        catbird()
            .runtime()
            .handle(TEXT, job -> seen.put(job.id(), job.payload() + "!"))
            .handle(number, job -> seen.put(job.id(), job.payload() + 1)));

    List<Enqueued> jobs = catbird().enqueueAll(List.of(number.job(1), TEXT.job("a")));
    jobs.forEach(job -> awaitEnd(job.id()));
    assertThat(seen).isEqualTo(Map.of(jobs.get(0).id(), 2, jobs.get(1).id(), "a!"));
  }

  @Test
  void twoProcessesRunEachJobOnce() {
    AtomicIntegerArray runs = new AtomicIntegerArray(3000);
    for (Catbird process : List.of(otherProcess(), otherProcess())) {
      db.start(
          process
              .runtime()
              .handle(TEXT, job -> runs.incrementAndGet(Integer.parseInt(job.payload()))));
    }
    catbird().enqueueAll(numberedJobs(runs.length()));

    Wait.until(() -> db.queryLong("SELECT count(ended_at) FROM cb_job_overview") == runs.length());
    assertThat(IntStream.range(0, runs.length()).map(runs::get)).containsOnly(1);
  }

  @Test
  void handlersRunOnThreadsOfTheGivenFactory() {
    assertThat(handlerThread(work -> new Thread(work, "mine")).getName()).isEqualTo("mine");
  }

  @Test
  void aFactoryThatThrowsOnceIsReportedAndCostsNoAttempt() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Recorder events = new Recorder();
    ThreadFactory factory =
        work -> {
          if (broken.getAndSet(false)) {
            throw new OutOfMemoryError("no native thread");
          }
          return new Thread(work);
        };
    db.start(
        catbird()
            .runtime()
            .withThreadFactory(factory)
            .withListener(events)
            .handle(TEXT, job -> {}));

    enqueue("x");
    events.awaitExactly("error in handlers of main: no native thread", "started 1", "completed 1");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void handlersRunOnVirtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    Object factory = Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    Thread thread = handlerThread((ThreadFactory) factory);
    assertThat(Thread.class.getMethod("isVirtual").invoke(thread)).isEqualTo(true);
  }

  /** With a transaction and an interrupt, which closes the socket of a virtual thread. */
  private Thread handlerThread(ThreadFactory factory) {
    AtomicReference<Thread> thread = new AtomicReference<>();
    db.start(
        catbird()
            .runtime()
            .withThreadFactory(factory)
            .handleInTransaction(
                TEXT,
                (job, tx) -> {
                  thread.set(Thread.currentThread());
                  Thread.currentThread().interrupt();
                }));
    assertThat(awaitEnd(enqueue("x")).errors()).isEmpty();
    return thread.get();
  }
}
