package dev.catbird.pull;

import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.ClaimLostException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Job;
import dev.catbird.job.Puller;
import dev.catbird.support.PullFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PullTransactionTest extends PullFixture {
  @Test
  void everyWriteIsUndoneByARollbackAndKeptByACommit() throws SQLException {
    enqueueMany(TEXT, 6);
    List<Job<String>> jobs = claim(TEXT, 5);
    Connection tx = db.begin();
    Puller<String> puller = catbird().on(tx).pull(TEXT);
    Runnable settle =
        () -> {
          puller.completeAndClaim(jobs.get(0), VISIBILITY);
          puller.complete(jobs.get(1));
          puller.delete(jobs.get(2));
          puller.fail(jobs.get(3), new PermanentFailureException("no"));
          puller.release(jobs.get(4));
        };

    settle.run();
    tx.rollback();
    assertThat(states())
        .containsExactly("RUNNING", "RUNNING", "RUNNING", "RUNNING", "RUNNING", "READY");

    settle.run();
    tx.commit();
    assertThat(states())
        .containsExactly("COMPLETED", "COMPLETED", "COMPLETED", "FAILED", "READY", "RUNNING");
  }

  @Test
  void aPoppedJobIsHiddenUntilTheRollback() throws SQLException {
    catbird().declare(TEXT);
    enqueue("once");
    Connection tx = db.begin();
    assertThat(catbird().on(tx).pull(TEXT).pop(1)).hasSize(1);
    assertThat(claim(TEXT, 1)).isEmpty();
    tx.rollback();
    assertThat(claim(TEXT, 1)).extracting(Job::mayHaveRunBefore).containsExactly(false);
  }

  @Test
  void anExtensionCountsOnlyIfItCommits() throws SQLException {
    Job<String> job = running(TEXT.job("slow"));
    Connection tx = db.begin();
    catbird().on(tx).pull(TEXT).extend(job, ofHours(1));
    tx.rollback();
    db.advanceClock(VISIBILITY.plusMinutes(1));
    assertThat(claim(TEXT, 1)).hasSize(1);
  }

  @Test
  void aLostClaimLeavesTheTransactionUsable() throws SQLException {
    Job<String> job = running(TEXT.job("gone"));
    catbird().pull(TEXT).release(job);
    Connection tx = db.begin();
    assertThatThrownBy(() -> catbird().on(tx).pull(TEXT).complete(job))
        .isInstanceOf(ClaimLostException.class);
    long id = catbird().on(tx).enqueue(OTHER, "still works").id();
    tx.commit();
    assertThat(state(id)).isEqualTo(READY);
  }

  @Test
  void aFirstClaimInAnOpenTransactionBlocksNoOtherPuller() throws SQLException {
    enqueueMany(TEXT, 2);
    Puller<String> other = otherProcess().pull(TEXT);
    Connection tx = db.begin();
    catbird().on(tx).pull(TEXT).claim(VISIBILITY);
    assertThat(CompletableFuture.supplyAsync(() -> payloads(other.pop(2))))
        .succeedsWithin(ofSeconds(5))
        .isEqualTo(List.of("1"));
  }

  private List<String> states() {
    return db.query(String.class, "SELECT state FROM cb_job_overview ORDER BY id");
  }
}
