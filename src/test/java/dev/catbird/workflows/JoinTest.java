package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.SCHEDULED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a job that waits for others is let through. */
class JoinTest extends WorkflowFixture {
  @Test
  void aJoinRunsOnceWhenItsDependenciesCompleteTogetherInTwoProcesses() {
    CyclicBarrier together = new CyclicBarrier(2);
    List<JobType<String>> sides =
        Stream.of("left", "right")
            .map(side -> type(Queue.named(side).withConcurrency(1), side))
            .toList();
    for (JobType<String> side : sides) {
      Catbird process = otherProcess();
      db.start(
          runtime(process)
              .handleInTransaction(
                  side,
                  (job, tx) -> {
                    // Each has ended its job before either commits, so neither can see the other's
                    // end.
                    process.on(tx).complete(job);
                    together.await();
                  }));
    }
    List<String> joins = IntStream.range(0, 20).mapToObj(i -> "join " + i).toList();

    for (String join : joins) {
      EnqueuedGraph graph =
          enqueue(
              JobGraph.builder()
                  .add("left", sides.get(0).job(""))
                  .add("right", sides.get(1).job(""))
                  .add("join", task(join), "left", "right"));
      awaitEnd(graph.id(), COMPLETED);
    }
    assertThat(tasks.started()).isEqualTo(joins);
  }

  @Test
  void aJoinReadsAFanOutThatTakesSeveralWrites() {
    JobType<Integer> part = QUEUE.jobType("part", Integer.class);
    Output<Integer> number = part.output(Integer.class);
    List<Integer> numbers = IntStream.range(0, 10_100).boxed().toList();
    tasks.on(
        "first",
        job -> {
          numbers.forEach(n -> job.enqueue(part, n));
          job.enqueueAfter(TASK, "join");
        });
    tasks.on("join", job -> seen.add(job.dependencyOutputs(number)));
    db.start(runtime(catbird()).handle(part, job -> job.setOutput(number, job.payload())));

    awaitEnd(begin(), COMPLETED);
    assertThat(seen).containsExactly(numbers);
  }

  @Test
  void aFreeOrderingKeyDoesNotLetADependentThrough() {
    tasks.hold("slow");
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("slow", task("slow"))
                .add("ahead", task("ahead").withOrderingKey("k"))
                .add("dependent", task("dependent").withOrderingKey("k"), "slow")
                .add("behind", task("behind").withOrderingKey("k")));
    awaitJobs(graph.id(), RUNNING, COMPLETED, WAITING, WAITING);
    catchUp();

    tasks.release("slow");
    awaitEnd(graph.id(), COMPLETED);
    assertThat(tasks.started()).endsWith("probe", "dependent", "behind");
  }

  @Test
  void aDependentKeepsItsDelay() {
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder().add("a", task("a")).add("b", task("b").withDelay(ofHours(1)), "a"));
    awaitJobs(graph.id(), COMPLETED, SCHEDULED);

    db.advanceClock(ofHours(1));
    awaitEnd(graph.id(), COMPLETED);
  }

  @Test
  void aDependentKeepsItsDelayWhenARetryRevivesIt() {
    tasks.fail("a");
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder().add("a", task("a")).add("b", task("b").withDelay(ofHours(1)), "a"));
    awaitEnd(graph.id(), FAILED);

    tasks.mend("a");
    catbird().retryJob(id(graph, "a"));

    awaitJobs(graph.id(), COMPLETED, SCHEDULED);
  }
}
