package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Storage;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After a large, full claim, the next fetches its payloads and commits on another thread. */
class BacklogTest {
  private static final int JOBS = 2000;

  /** So many handlers that the first claim is large, however slow the machine. */
  private static final Queue QUEUE = Queue.named("backlog").withConcurrency(500);

  private static final JobType<Integer> NUMBER = QUEUE.jobType("number", Integer.class);

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final Recorder recorder = new Recorder();

  @ParameterizedTest
  @EnumSource(names = {"LOGGED", "PARTITIONED"})
  void eachJobGetsItsOwnMessage(Storage storage) {
    Catbird catbird = db.withStorage(storage).catbird();
    catbird.publishAll(
        IntStream.range(0, JOBS)
            .mapToObj(n -> NewMessage.of("n." + n, n).withKey("k" + n))
            .toList());
    CatbirdRuntime triggering =
        db.start(catbird.runtime().trigger(Subscription.fromOldest("numbers", "n.*"), NUMBER));
    Wait.until(() -> catbird.jobs(JobFilter.all()).count().value() == JOBS);
    triggering.close();
    catbird.enqueueAll(
        IntStream.range(JOBS, 2 * JOBS)
            .mapToObj(n -> NUMBER.job(n).withHeader("n", "" + n))
            .toList());
    Map<Integer, String> seen = new ConcurrentHashMap<>();

    db.start(
        catbird
            .runtime()
            .withListener(recorder)
            .handle(
                NUMBER,
                job ->
                    seen.put(
                        job.payload(),
                        job.message()
                            .map(message -> message.topic() + message.key().orElseThrow())
                            .orElseGet(() -> job.headers().get("n")))));

    recorder.awaitCompleted(2 * JOBS);
    assertThat(seen)
        .hasSize(2 * JOBS)
        .allSatisfy(
            (n, text) -> assertThat(text).isEqualTo(n < JOBS ? "n." + n + "k" + n : "" + n));
  }

  @Test
  void jobsOfAClaimThatBreaksOffRunOnceAllTheSame() {
    List<Long> ids =
        db.catbird().enqueueAll(IntStream.range(0, JOBS).mapToObj(NUMBER::job).toList()).stream()
            .map(Enqueued::id)
            .toList();
    TcpProxy proxy = db.closeLater(new TcpProxy());
    Future<Void> broken =
        proxy.failOn("cb_messages WHERE id = ANY ($1", TcpProxy.Fault.CLOSE_INSTEAD_OF_REPLY);

    CatbirdRuntime runtime =
        db.start(
            db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())))
                .runtime()
                .withListener(recorder)
                .handle(NUMBER, job -> {}));

    recorder.awaitCompleted(JOBS);
    // Throws if the runtime still counts the broken claim's jobs as its own.
    runtime.pause(Wait.LIMIT);
    assertThat(broken).isDone();
    assertThat(recorder.startedIds().stream().sorted()).containsExactlyElementsOf(ids);
  }
}
