package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys stay exclusive and in order, and strand no job, under transactions that end at random. */
class OrderingKeyRaceTest extends StreamFixture {
  private static final JobType<String> KEYED =
      QUEUE.jobType("keyed", String.class).withBackoff(Backoff.fixed(Duration.ZERO));

  /** Times are ticks of {@link #clock}. */
  private record Written(long id, String key, long enqueueBegan) {}

  private record Committed(Written job, long commitEnded) {}

  private final AtomicLong clock = new AtomicLong();
  private final Set<String> busyKeys = ConcurrentHashMap.newKeySet();
  private final List<String> faults = new CopyOnWriteArrayList<>();
  private final Map<Long, Long> ranAt = new ConcurrentHashMap<>();

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2})
  void eachJobRunsAloneAndAfterThoseCommittedBeforeItsEnqueue(long seed) throws Exception {
    db.start(processWithOwnPool().runtime().handle(KEYED, this::run));
    db.start(processWithOwnPool().runtime().handle(KEYED, this::run));
    db.start(processWithOwnPool().runtime().handleInTransaction(KEYED, (job, tx) -> run(job)));
    List<Future<List<Committed>>> writers =
        range(1, 4).stream()
            .map(n -> inBackground(() -> enqueueAtRandom(new Random(seed * 1000 + n))))
            .toList();
    List<Committed> all = new ArrayList<>();
    for (Future<List<Committed>> writer : writers) {
      all.addAll(resultOf(writer));
    }
    Wait.untilAsserted(() -> assertThat(rows("cb_jobs") + rows("cb_key_hints")).isZero());

    assertThat(ranAt.keySet())
        .isEqualTo(all.stream().map(each -> each.job().id()).collect(Collectors.toSet()));
    for (Committed a : all) {
      for (Committed b : all) {
        if (mustPrecede(a, b) && ranAt.get(a.job().id()) > ranAt.get(b.job().id())) {
          faults.add(b + " overtook " + a);
        }
      }
    }
    assertThat(faults).isEmpty();
  }

  private static boolean mustPrecede(Committed a, Committed b) {
    boolean earlierInTransaction =
        a.commitEnded() == b.commitEnded() && a.job().enqueueBegan() < b.job().enqueueBegan();
    return a.job().key().equals(b.job().key())
        && (earlierInTransaction || a.commitEnded() < b.job().enqueueBegan());
  }

  private Catbird processWithOwnPool() {
    catbird();
    return db.newCatbird(db.newPool(config -> config.setMaximumPoolSize(5)));
  }

  private void run(Job<String> job) throws IOException {
    if (!busyKeys.add(job.payload())) {
      faults.add(job + " ran beside another of its key");
    }
    try {
      // A round trip, which leaves time for an overlap to show.
      db.execute("SELECT");
      if (job.id() % 9 == 0 && job.attempt() == 1) {
        throw new IOException("broke");
      }
      if (ranAt.put(job.id(), clock.incrementAndGet()) != null) {
        faults.add(job + " ran twice");
      }
    } finally {
      busyKeys.remove(job.payload());
    }
  }

  /** The second transaction is seldom chosen, and so stays open for long. */
  private List<Committed> enqueueAtRandom(Random random) throws SQLException {
    List<OpenTransaction<Written>> open =
        List.of(new OpenTransaction<>(db.begin()), new OpenTransaction<>(db.begin()));
    List<Committed> committed = new ArrayList<>();
    for (int step = 0; step < 100; step++) {
      OpenTransaction<Written> tx = open.get(random.nextInt(10) == 0 ? 1 : 0);
      String key = "k" + random.nextInt(12);
      NewJob<String> job = KEYED.job(key).withOrderingKey(key).withPriority(random.nextInt(3));
      long began = clock.incrementAndGet();
      tx.wrote(new Written(catbird().on(tx.connection()).enqueue(job).id(), key, began));
      committed.addAll(committedNow(tx.maybeEnd(random)));
    }
    for (OpenTransaction<Written> tx : open) {
      committed.addAll(committedNow(tx.commit()));
    }
    return committed;
  }

  private List<Committed> committedNow(List<Written> jobs) {
    long now = clock.incrementAndGet();
    return jobs.stream().map(job -> new Committed(job, now)).toList();
  }
}
