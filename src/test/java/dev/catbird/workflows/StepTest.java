package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.CatbirdRuntime;
import dev.catbird.codec.TypeRef;
import dev.catbird.error.ClaimLostException;
import dev.catbird.job.JobStatus;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Durable steps within one handler. */
class StepTest extends WorkflowFixture {
  private final AtomicInteger calls = new AtomicInteger();

  @Test
  void aLaterAttemptGetsStoredResultsAndRepeatsOnlyTheStepThatThrew() {
    tasks.on(
        "first",
        job -> {
          List<Long> list =
              job.step(
                  "list",
                  new TypeRef<List<Long>>() {},
                  () -> List.of((long) calls.incrementAndGet()));
          String absent =
              job.step("null", String.class, () -> calls.incrementAndGet() < 0 ? "" : null);
          job.step("no result", calls::incrementAndGet);
          job.step(
              "flaky",
              () -> {
                seen.add(list);
                seen.add(absent);
                if (job.attempt() == 1) {
                  throw new IOException("broke");
                }
              });
        });
    start();

    awaitEnd(begin(), COMPLETED);
    assertThat(calls).hasValue(3);
    assertThat(seen).containsExactly(List.of(1L), null, List.of(1L), null);
  }

  @Test
  void aStepThatGivesUpAtAnInterruptRunsAgain() {
    tasks.on(
        "first",
        job ->
            job.step(
                "send",
                () -> {
                  if (calls.incrementAndGet() == 1) {
                    catchThrowable(() -> Thread.sleep(Wait.LIMIT.toMillis()));
                  }
                }));
    CatbirdRuntime stopped = start();
    long id = begin();
    Wait.until(() -> calls.get() == 1);

    stopped.shutdownNow();
    db.start(runtime(otherProcess()));

    awaitEnd(id, COMPLETED);
    assertThat(calls).hasValue(2);
  }

  @Test
  void aResultOutlivesAShutdownAndARetryByHandAndBelongsToOneJob() {
    tasks.on("first", job -> seen.add(job.step("charge", Integer.class, calls::incrementAndGet)));
    tasks.hold("first");
    CatbirdRuntime stopped = start();
    long id = begin();
    Wait.until(() -> !seen.isEmpty());
    stopped.shutdownNow();
    tasks.release("first");
    tasks.fail("first");
    db.start(runtime(otherProcess()));
    awaitEnd(id, FAILED);
    tasks.mend("first");
    catbird().retryJob(id);
    awaitEnd(id, COMPLETED);

    awaitEnd(begin(), COMPLETED);
    assertThat(seen).containsExactly(1, 1, 1, 2);
  }

  @Test
  void aNameUsedTwiceIsRefusedInEveryAttempt() {
    tasks.on(
        "first",
        job -> {
          job.step("pay", () -> seen.add("north"));
          job.step("pay", () -> seen.add("south"));
        });
    start();

    JobStatus ended = awaitJob(begin());
    assertThat(ended.state()).as("having paid %s", seen).isEqualTo(FAILED);
    assertThat(ended.errors()).allMatch(error -> error.summary().contains("its own name"));
  }

  @Test
  void aHandlerThatLostItsClaimStoresNothing() {
    tasks.on(
        "first",
        job ->
            seen.add(
                catchThrowable(
                    () ->
                        job.step(
                            "late", () -> db.execute("UPDATE cb_jobs SET token = token # 1")))));
    start();
    begin();

    Wait.until(() -> !seen.isEmpty());
    assertThat(seen.get(0)).isInstanceOf(ClaimLostException.class);
    assertThat(rows("cb_steps")).isZero();
  }

  @Test
  void aTransactionalHandlerCannotHaveSteps() {
    db.start(
        catbird()
            .runtime()
            .handleInTransaction(TASK, (job, tx) -> job.step("charge", calls::incrementAndGet)));

    assertThat(awaitJob(begin()).errors().get(0).summary()).contains("\"charge\"", "Use handle");
    assertThat(calls).hasValue(0);
  }
}
