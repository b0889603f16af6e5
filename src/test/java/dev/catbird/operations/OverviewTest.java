package dev.catbird.operations;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Job;
import dev.catbird.job.JobError;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Jobs;
import dev.catbird.job.ProcessStatus;
import dev.catbird.job.Signal;
import dev.catbird.job.Throughput;
import dev.catbird.job.WorkflowPage;
import dev.catbird.job.WorkflowSelection;
import dev.catbird.job.WorkflowSummary;
import dev.catbird.stream.Subscription;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** The reads that give an overview: throughput, processes, workflows and skimmed lists. */
class OverviewTest extends PullFixture {
  private static final JobType<String> REVIEW =
      QUEUE.jobType("review", String.class).withSignal(Signal.named("decision", String.class));

  @Test
  void throughputIsCountedByStepAndSaysWhereItsLimitStoppedIt() {
    Instant start = catbird().now();
    completed(TEXT.job("early"));
    failed(OTHER.job("early"));
    catbird().pull(OTHER).fail(running(OTHER.job("retried")), new IllegalStateException("again"));
    db.advanceClock(ofHours(2));
    completed(TEXT.job("late"));
    long last = completed(TEXT.job("last"));
    Instant end = catbird().now();

    Throughput whole = catbird().throughput(start, end, ofHours(1), 100);
    Throughput cut = catbird().throughput(start, end, ofHours(1), 1);
    Throughput rest = catbird().throughput(start, cut.from(), ofDays(36_000), 100);

    assertThat(whole.from()).isEqualTo(start);
    assertThat(whole.steps().get(0).start())
        .isBetween(start.minus(ofHours(1)), end.minus(ofHours(1)));
    assertThat(whole.steps().stream().mapToLong(Throughput.Step::completed).sum()).isEqualTo(3);
    assertThat(cut.from()).isEqualTo(status(last).endedAt().orElseThrow());
    assertThat(cut.steps())
        .extracting(Throughput.Step::queue, Throughput.Step::completed, Throughput.Step::failed)
        .containsExactly(tuple("main", 1L, 0L));
    assertThat(rest.steps()).containsExactly(new Throughput.Step("main", Instant.EPOCH, 2, 1, 2));
  }

  @Test
  void aProcessIsListedWithWhatItHolds() {
    assertThat(catbird().processes()).isEmpty();
    CountDownLatch release = new CountDownLatch(1);
    long id = enqueue("held");
    db.start(
        catbird()
            .runtime()
            .handle(TEXT, job -> release.await())
            .consume(Subscription.fromOldest("indexer", "#"), messages -> {}));

    Wait.untilAsserted(
        () ->
            assertThat(catbird().processes())
                .extracting(
                    ProcessStatus::isAlive, ProcessStatus::queues, ProcessStatus::subscriptions)
                .containsExactly(tuple(true, Map.of("main", 1L), List.of("indexer"))));
    assertThat(status(id).process()).contains(catbird().processes().get(0).name());
    assertThat(catbird().queueStatus(QUEUE).types()).containsExactly("text");
    release.countDown();
  }

  @Test
  void workflowsAreListedBySelectionAndPaged() {
    long broken = catbird().enqueueGraph(fanOut(1)).id();
    catbird().pull(TEXT).fail(claim(TEXT, 1).get(0), new PermanentFailureException("broken"));
    long waiting = enqueue(REVIEW.job("a"));
    long large = catbird().enqueueGraph(fanOut(600)).id();
    enqueue(OTHER.job("in no workflow"));
    Wait.until(() -> claim(REVIEW, 1).isEmpty() && summary(broken).state() == FAILED);

    assertThat(ids(WorkflowSelection.ALL)).containsExactly(large, waiting, broken);
    assertThat(ids(WorkflowSelection.RUNNING)).containsExactly(large, waiting);
    assertThat(ids(WorkflowSelection.FAILED)).containsExactly(broken);
    assertThat(catbird().workflows(WorkflowSelection.RUNNING, 2).workflows())
        .extracting(WorkflowSummary::isExact, WorkflowSummary::awaitedSignals)
        .containsExactly(tuple(false, List.of()), tuple(true, List.of("decision")));
    assertThat(summary(large).state()).isEqualTo(RUNNING);
    assertThat(summary(large).parts())
        .extracting(WorkflowSummary.Part::type, WorkflowSummary.Part::counts)
        .containsExactly(tuple("text", Map.of(READY, 1L)), tuple("other", Map.of(WAITING, 600L)));
    assertThat(summary(broken).endedAt()).isPresent();
    assertThat(catbird().workflowSummary(large + 1)).isEmpty();
  }

  @Test
  void aJobOnItsOwnIsSummedUpAsAWorkflow() {
    long id = completed(TEXT.job("alone"));

    assertThat(summary(id).parts())
        .containsExactly(new WorkflowSummary.Part("text", id, Map.of(COMPLETED, 1L)));
    assertThat(summary(id).endedAt()).isEqualTo(status(id).endedAt());
  }

  @Test
  void skimmingKeepsTheLastErrorAndStopsLookingForATypeInABacklog() {
    catbird().pull(TEXT).fail(running(TEXT.job("near")), new IllegalStateException("first"));
    Job<String> near = claim(TEXT, 1).get(0);
    catbird().pull(TEXT).fail(near, new IllegalStateException("second"));
    enqueueMany(OTHER, 1000);
    long deep = enqueue("deep");
    Jobs text = catbird().jobs(JobFilter.all().withType("text"));

    assertThat(text.list(10).jobs()).extracting(JobStatus::id).containsExactly(near.id(), deep);
    assertThat(text.skim(10).jobs()).extracting(JobStatus::id).containsExactly(near.id());
    assertThat(text.skim(10).jobs().get(0).errors())
        .extracting(JobError::attempt)
        .containsExactly(2);
  }

  private static JobGraph fanOut(int branches) {
    JobGraph.Builder graph = JobGraph.builder().add("first", TEXT.job("first"));
    for (int i = 0; i < branches; i++) {
      graph.add("branch-" + i, OTHER.job("branch"), "first");
    }
    return graph.build();
  }

  private WorkflowSummary summary(long id) {
    return catbird().workflowSummary(id).orElseThrow();
  }

  /** Pages through them one at a time. */
  private List<Long> ids(WorkflowSelection selection) {
    List<Long> ids = new ArrayList<>();
    WorkflowPage page = catbird().workflows(selection, 1);
    while (true) {
      page.workflows().forEach(workflow -> ids.add(workflow.id()));
      if (page.next().isEmpty()) {
        return ids;
      }
      page = catbird().workflows(selection, 1, page.next().get());
    }
  }
}
