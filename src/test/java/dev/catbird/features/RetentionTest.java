package dev.catbird.features;

import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Enqueued;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetentionTest extends FeatureTest {
  @Test
  void aCompletedJobAndItsKeyLastForTheRetention() {
    NewJob<String> keyed = TEXT.job("fails once").withDeduplicationKey("k");
    long id = runToTheEnd(List.of(keyed)).get(0).id();

    db.advanceClock(ofDays(7).minusMinutes(5));
    assertThat(catbird().prune(QUEUE)).isZero();
    assertThat(catbird().enqueue(keyed)).isEqualTo(new Enqueued(id, true));

    db.advanceClock(ofMinutes(5));
    assertThat(catbird().prune(QUEUE)).isEqualTo(1);
    assertThat(storedRows()).isZero();
    assertThat(catbird().enqueue(keyed).duplicate()).isFalse();
  }

  @Test
  void aFailedJobIsKeptUntilItsQueueSetsARetention() {
    long id = runToTheEnd(List.of(TEXT.job("fails for good"))).get(0).id();
    db.advanceClock(ofDays(1000));
    assertThat(catbird().prune(QUEUE)).isZero();
    assertThat(catbird().prune(QUEUE.withFailedRetention(ofDays(1001)))).isZero();

    assertThat(catbird().prune(QUEUE.withFailedRetention(ofDays(999)))).isEqualTo(1);
    assertThat(catbird().jobStatus(id)).isEmpty();
  }

  @Test
  void liveJobsAndOtherQueuesAreSpared() {
    long ended = runToTheEnd(numberedJobs(1)).get(0).id();
    long waiting = enqueue("never run");
    db.advanceClock(ofDays(8));

    assertThat(catbird().prune(Queue.named("other"))).isZero();
    assertThat(catbird().prune(QUEUE)).isEqualTo(1);
    assertThat(catbird().jobStatus(ended)).isEmpty();
    assertThat(status(waiting).state()).isEqualTo(READY);
  }

  @Test
  void aBacklogIsRemovedInBatchesOfAThousand() {
    List<NewJob<String>> jobs = new ArrayList<>(numberedJobs(2100));
    jobs.add(0, TEXT.job("fails for good"));
    runToTheEnd(jobs);
    db.execute(
        """
        CREATE TABLE removals (tx xid8, jobs int);
        CREATE FUNCTION note_removal() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
        AS $$ BEGIN
          INSERT INTO removals VALUES (pg_current_xact_id(), coalesce(cardinality(OLD.packed), 1));
          RETURN NULL;
        END $$;
        CREATE TRIGGER noted AFTER DELETE ON cb_job_results
        FOR EACH ROW EXECUTE FUNCTION note_removal()""");
    db.advanceClock(ofDays(8));

    assertThat(catbird().prune(QUEUE.withFailedRetention(ofDays(1)))).isEqualTo(2101);
    // The pack that a batch ends in goes whole.
    List<Long> batches =
        db.query(Long.class, "SELECT sum(jobs) FROM removals GROUP BY tx ORDER BY tx");
    assertThat(batches).hasSizeBetween(2, 3).allMatch(size -> size < 1000 + 128);
    assertThat(batches.get(0)).isGreaterThanOrEqualTo(1000);
  }

  @Test
  void aRuntimePrunesItsQueuesByItself() {
    db.start(catbird().runtime().queue(QUEUE.withRetention(Duration.ZERO)).handle(TEXT, job -> {}));
    enqueue("x");
    Wait.until(() -> storedRows() == 0);
  }

  /** Leaves no runtime behind, which would prune too. */
  private List<Enqueued> runToTheEnd(List<NewJob<String>> jobs) {
    List<Enqueued> answers = catbird().enqueueAll(jobs);
    CatbirdRuntime runtime =
        start(
            TEXT.withMaxAttempts(2),
            job -> {
              if (job.payload().equals("fails for good")
                  || (job.payload().equals("fails once") && job.attempt() == 1)) {
                alwaysFail(job);
              }
            });
    Wait.until(() -> db.queryLong("SELECT count(ended_at) FROM cb_job_overview") == jobs.size());
    runtime.close();
    return answers;
  }
}
