package dev.catbird.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InPlaceTest extends DatabaseFixture {
  private static final JobType<String> STEP = Queue.named("steps").jobType("step", String.class);

  private final List<String> ran = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void jobsEnqueuedInPlaceRunBeforeTheKeysLaterJobsAndJoinNoWorkflow(boolean inTransaction) {
    long first = catbird().enqueue(STEP.job("a/b+c").withOrderingKey("k")).id();
    catbird().enqueue(STEP.job("d").withOrderingKey("k"));

    db.start(
        inTransaction
            ? catbird().runtime().handleInTransaction(STEP, (job, tx) -> split(job))
            : catbird().runtime().handle(STEP, this::split));

    Wait.until(() -> ran.size() == 6);
    assertThat(ran).containsExactly("a/b+c", "a/b", "a", "b", "c", "d");
    assertThat(catbird().workflowStatus(first).orElseThrow().jobs()).hasSize(1);
    assertThat(status(first).state()).isEqualTo(JobState.COMPLETED);
  }

  @Test
  void aJobOfAnotherKeyGoesToTheBackOfThatKey() {
    long splitter = catbird().enqueue(STEP.job("split").withOrderingKey("k")).id();
    catbird().enqueue(STEP.job("x").withOrderingKey("other"));
    catbird().enqueue(STEP.job("y").withOrderingKey("other"));

    db.start(
        catbird()
            .runtime()
            .handle(
                STEP,
                job -> {
                  if (job.id() == splitter) {
                    job.enqueueInPlace(STEP.job("z").withOrderingKey("other"));
                  } else {
                    awaitJob(splitter);
                    ran.add(job.payload());
                  }
                }));

    Wait.until(() -> ran.size() == 3);
    assertThat(ran).containsExactly("x", "y", "z");
  }

  private void split(Job<String> job) {
    ran.add(job.payload());
    if (job.payload().length() > 1) {
      for (String part : job.payload().split(job.payload().contains("+") ? "\\+" : "/", -1)) {
        job.enqueueInPlace(STEP.job(part).withOrderingKey("k"));
      }
    }
  }
}
