package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.CatbirdRuntime;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PauseTest extends FlowFixture {
  @Test
  void aPausedQueueStartsNothingInAnyRuntimeOldOrNewUntilItIsResumed() {
    start(TEXT, this::record);
    assertThat(catbird().pause(QUEUE)).isTrue();
    assertThat(catbird().pause(QUEUE)).isFalse();
    List<Long> ids = enqueue(5, i -> TEXT.job("x"));
    start(TEXT, this::record);
    giveRuntimesATurn();
    assertThat(ran).isEmpty();
    assertThat(catbird().resume(QUEUE)).isTrue();
    assertThat(catbird().resume(QUEUE)).isFalse();
    awaitCompleted(ids);
  }

  @Test
  void aPauseThatIsRolledBackNeverHappened() throws SQLException {
    start(TEXT, this::record);
    Connection tx = db.begin();
    catbird().on(tx).pause(QUEUE);
    tx.rollback();
    awaitEnd(enqueue(TEXT.job("x")), COMPLETED);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 30_000})
  void pausingAQueueCanWaitForItsRunningJobs(int urgentBacklog) {
    JobType<String> type = text(QUEUE.withConcurrency(1));
    start(type, turnstile::hold);
    long id = enqueue(type.job("x"));
    turnstile.awaitInside(1);
    enqueue(urgentBacklog, i -> type.job("x").withPriority(1));
    assertThatThrownBy(() -> catbird().pause(QUEUE, Duration.ZERO))
        .isInstanceOf(AwaitTimeoutException.class);
    assertThat(catbird().queueStatus(QUEUE).isPaused()).isTrue();
    turnstile.open();
    catbird().pause(QUEUE, Wait.LIMIT);
    assertThat(status(id).state()).isEqualTo(COMPLETED);
  }

  @Test
  void aPausedRuntimeLeavesTheJobsToOthersUntilItIsResumed() {
    CatbirdRuntime paused = start(TEXT, this::record);
    paused.pause();
    List<Long> ids = enqueue(20, i -> TEXT.job("x"));
    CatbirdRuntime other = start(TEXT, job -> {});
    awaitCompleted(ids);
    other.close();
    assertThat(ran).isEmpty();
    long id = enqueue(TEXT.job("x"));
    paused.resume();
    awaitEnd(id, COMPLETED);
  }

  @Test
  void pausingARuntimeCanWaitForItsRunningJobs() {
    CatbirdRuntime runtime = start(TEXT, turnstile::hold);
    long id = enqueue(TEXT.job("x"));
    turnstile.awaitInside(1);
    assertThatThrownBy(() -> runtime.pause(Duration.ZERO))
        .isInstanceOf(AwaitTimeoutException.class);
    turnstile.open();
    runtime.pause(Wait.LIMIT);
    assertThat(status(id).state()).isEqualTo(COMPLETED);
  }

  @Test
  void waitingForAPauseCoversAClaimThatHasYetToCommit() throws SQLException {
    enqueue(TEXT.job("x"));
    Connection claiming = db.begin();
    Job<String> job = catbird().on(claiming).pull(TEXT).claim(1, Duration.ofHours(1)).get(0);
    catbird().on(db.begin()).enqueue(TEXT.job("an open enqueue is not waited for"));

    assertThatThrownBy(() -> catbird().pause(QUEUE, Duration.ZERO))
        .hasMessageContaining("a transaction that has claimed jobs was still open");
    claiming.commit();
    assertThatThrownBy(() -> catbird().pause(QUEUE, Duration.ZERO))
        .isInstanceOf(AwaitTimeoutException.class);
    catbird().pull(TEXT).complete(job);
    catbird().pause(QUEUE, Wait.LIMIT);
  }
}
