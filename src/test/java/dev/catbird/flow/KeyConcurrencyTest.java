package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.SCHEDULED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.job.NewJob;
import dev.catbird.job.Puller;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyConcurrencyTest extends FlowFixture {
  /** Try {@code -Dbacklog=500000} too. */
  private static final int BACKLOG = Integer.getInteger("backlog", 40_000);

  private static final JobType<String> ONE_PER_KEY = text(QUEUE.withKeyConcurrency(1));

  @Test
  void eachKeyReachesItsLimitAndNeverPassesItAcrossRuntimes() {
    JobType<String> type = text(QUEUE.withConcurrency(3).withKeyConcurrency(4));
    Map<String, Turnstile> tenants = Map.of("a", turnstile, "b", new Turnstile());
    startThree(
        type,
        job -> {
          tenants.get(job.payload()).hold(job);
          if (job.id() % 3 == 0 && job.attempt() == 1) {
            throw new IOException("once");
          }
        });
    List<Long> ids = enqueue(80, i -> keyed(type, i < 40 ? "a" : "b"));
    for (Turnstile tenant : tenants.values()) {
      tenant.awaitInside(4);
      for (int count = 1; count <= 4; count++) {
        tenant.replace(count);
      }
    }
    tenants.values().forEach(Turnstile::open);
    awaitCompleted(ids);
    assertThat(tenants.values()).extracting(Turnstile::peak).containsOnly(4);
  }

  @Test
  void aJobThatIsDelayedOrSnoozesTakesNoneOfItsKeysPlaces() {
    long delayed = enqueue(keyed(ONE_PER_KEY, "a").withDelay(ofHours(1)));
    long snoozing = enqueue(keyed(ONE_PER_KEY, "a"));
    long last = enqueue(keyed(ONE_PER_KEY, "a"));
    start(
        ONE_PER_KEY,
        job -> {
          if (job.id() == snoozing && !job.mayHaveRunBefore()) {
            throw job.snooze(ofHours(1));
          }
        });
    awaitEnd(last, COMPLETED);
    assertThat(Stream.of(delayed, snoozing).map(id -> status(id).state())).containsOnly(SCHEDULED);
    db.advanceClock(ofHours(2));
    awaitCompleted(List.of(delayed, snoozing));
  }

  @Test
  void aRaisedLimitLetsWaitingJobsThrough() {
    startThree(ONE_PER_KEY, turnstile::hold);
    enqueue(10, i -> keyed(ONE_PER_KEY, "a"));
    turnstile.awaitInside(1);
    catbird().setLimits(QUEUE, Limits.none().withKeyConcurrency(3));
    turnstile.awaitInside(3);
    turnstile.replace(3);
    assertThat(turnstile.peak()).isEqualTo(3);
  }

  @Test
  void aNewLimitHoldsForTheJobsThatAreQueuedAlready() {
    JobType<String> type = text(QUEUE.withConcurrency(1));
    start(type, turnstile::hold);
    enqueue(20, i -> keyed(type, "a"));
    turnstile.awaitInside(1);
    catbird().setLimits(QUEUE, Limits.none().withKeyConcurrency(2));
    startThree(type, turnstile::hold);
    turnstile.awaitInside(2);
    turnstile.replace(2);
    giveRuntimesATurn();
    assertThat(turnstile.peak()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewLimitHoldsForClaimedJobsThatComeBack(boolean lapsing) {
    enqueue(5, i -> keyed(TEXT, "a"));
    Puller<String> puller = catbird().pull(TEXT);
    List<Job<String>> claimed = puller.claim(5, ofHours(1), Wait.LIMIT);
    assertThat(claimed).hasSize(5);
    catbird().setLimits(QUEUE, Limits.none().withKeyConcurrency(1));
    puller.claim(5, ofHours(1));

    if (lapsing) {
      db.advanceClock(ofHours(2));
    } else {
      puller.releaseAll(claimed);
    }

    assertThat(puller.claim(5, ofHours(1), Wait.LIMIT)).hasSize(1);
  }

  @Test
  void aNewLimitHoldsForTheJobsOfADeadProcess() {
    JobType<String> type = text(QUEUE.withClaimDuration(ofSeconds(1)));
    enqueue(5, i -> keyed(type, "a"));
    loseProcess(
        type,
        () -> {
          Wait.until(() -> claimed() == 5);
          catbird().setLimits(QUEUE, Limits.none().withKeyConcurrency(1));
        },
        () -> {
          start(type, turnstile::hold);
          turnstile.awaitInside(1);
          turnstile.replace(1);
          assertThat(turnstile.peak()).isEqualTo(1);
        });
  }

  @Test
  void otherKeysDoNotReadTheBacklogOfOneAtItsLimit() {
    catbird().enqueueAll(Collections.nCopies(BACKLOG, keyed(ONE_PER_KEY, "hot")));
    CatbirdRuntime runtime =
        start(
            ONE_PER_KEY,
            job -> {
              if (job.payload().equals("hot")) {
                turnstile.hold(job);
              }
            });
    turnstile.awaitInside(1);
    awaitCompleted(enqueue(100, i -> keyed(ONE_PER_KEY, "tenant " + i % 20)));
    turnstile.replace(1);
    runtime.shutdownNow();

    // A session reports its counters at the latest when it ends.
    db.pool().close();
    Wait.until(
        () ->
            db.queryLong(
                    "SELECT count(*) FROM pg_stat_activity WHERE application_name = ?", db.schema())
                == 0);
    String rowsRead =
        """
        SELECT (seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = t.relid))::bigint
        FROM pg_stat_user_tables t WHERE relid = 'cb_jobs'::regclass""";
    Wait.until(() -> db.queryLong(rowsRead) > 0);
    assertThat(db.queryLong(rowsRead)).isLessThan(BACKLOG / 4);
  }

  private static NewJob<String> keyed(JobType<String> type, String key) {
    return type.job(key).withConcurrencyKey(key);
  }
}
