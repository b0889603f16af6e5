package dev.catbird.operations;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Count;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.NewJob;
import dev.catbird.job.Signal;
import dev.catbird.job.SignalResult;
import dev.catbird.job.Throughput;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Jobs that complete together share rows, and must still behave as if each had its own. */
class CompletedTogetherTest extends PullFixture {
  private static final int JOBS = 300;

  private final List<Long> ids = new ArrayList<>();
  private Instant start;

  @BeforeEach
  void enqueueJobs() {
    start = catbird().now();
    catbird().enqueueAll(IntStream.range(0, JOBS).mapToObj(this::job).toList()).stream()
        .map(Enqueued::id)
        .forEach(ids::add);
  }

  @Test
  void eachKeepsItsOwnStatus() {
    List<Job<String>> first = claim(TEXT, 20);
    catbird().pull(TEXT).failAll(first, new IllegalStateException("once"));
    List<JobStatus> before = ids.stream().map(this::status).toList();
    completeAll();

    for (JobStatus live : before) {
      JobStatus ended = status(live.id());
      assertThat(ended.state()).isEqualTo(JobState.COMPLETED);
      assertThat(ended.attempts()).isEqualTo(live.attempts() + 1);
      assertThat(List.of(ended.dueAt(), ended.priority(), ended.createdAt(), ended.errors()))
          .isEqualTo(List.of(live.dueAt(), live.priority(), live.createdAt(), live.errors()));
      assertThat(ended.workflowId()).isEqualTo(live.id());
    }
    long id = ids.get(77);
    assertThat(catbird().jobContent(id)).isPresent();
    assertThat(catbird().workflowStatus(id).orElseThrow().state()).isEqualTo(JobState.COMPLETED);
    assertThat(catbird().workflowSummary(id).orElseThrow().state()).isEqualTo(JobState.COMPLETED);
    assertThat(catbird().retryJob(id) || catbird().cancelJob(id)).isFalse();
    assertThat(catbird().enqueue(job(77))).isEqualTo(new Enqueued(id, true));
    for (long row : db.query(Long.class, "SELECT id FROM cb_job_results WHERE id < 0")) {
      assertThat(catbird().jobStatus(row)).isEmpty();
    }
  }

  @Test
  void eachIsListedAndCounted() {
    completeAll();

    List<Long> listed = new ArrayList<>();
    JobPage page = all().list(7);
    for (; page.next().isPresent(); page = all().list(7, page.next().get())) {
      page.jobs().forEach(job -> listed.add(job.id()));
    }
    page.jobs().forEach(job -> listed.add(job.id()));
    assertThat(listed).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(all().count()).isEqualTo(new Count(JOBS, true));
    assertThat(catbird().jobs(JobFilter.all().withKey("key 9")).list(7).jobs())
        .extracting(JobStatus::id)
        .containsExactly(ids.get(9));
    assertThat(catbird().queueStatus(QUEUE).counts())
        .containsEntry(JobState.COMPLETED, new Count(JOBS, true));
    Throughput throughput = catbird().throughput(start, start.plus(ofDays(1)), ofHours(1), 1000);
    assertThat(throughput.steps().stream().mapToLong(Throughput.Step::completed).sum())
        .isEqualTo(JOBS);
    assertThat(db.query(String.class, "SELECT payload #>> '{}' FROM cb_job_overview ORDER BY id"))
        .isEqualTo(IntStream.range(0, JOBS).mapToObj(Integer::toString).toList());
  }

  @Test
  void purgingOneLeavesTheOthersAndRetentionLeavesNothing() {
    completeAll();
    JobStatus neighbour = status(ids.get(12));

    assertThat(only(ids.get(10)).purge()).isOne();
    assertThat(catbird().jobStatus(ids.get(10))).isEmpty();
    assertThat(status(neighbour.id())).usingRecursiveComparison().isEqualTo(neighbour);
    assertThat(all().count().value()).isEqualTo(JOBS - 1);

    db.advanceClock(ofDays(8));
    assertThat(catbird().prune(QUEUE)).isEqualTo(JOBS - 1);
    assertNothingIsStored();
  }

  @Test
  void eachIsAWorkflowThatHasEnded() {
    completeAll();
    long id = ids.get(77);

    assertThat(catbird().awaitJob(id, Wait.LIMIT).state()).isEqualTo(JobState.COMPLETED);
    assertThat(catbird().awaitWorkflow(id, Wait.LIMIT).state()).isEqualTo(JobState.COMPLETED);
    assertThat(catbird().signal(id, Signal.named("late", String.class), "value"))
        .isEqualTo(SignalResult.WORKFLOW_ENDED);
    assertThat(catbird().cancelWorkflow(id)).isFalse();
  }

  @Test
  void droppingTheirQueueRemovesEach() {
    completeAll();

    assertThat(catbird().dropQueue(QUEUE)).isEqualTo(JOBS);
    assertNothingIsStored();
  }

  @Test
  void aLostClaimAmongThemCompletesNothing() {
    List<Job<String>> jobs = claim(TEXT, JOBS);
    Job<String> lost = jobs.get(100);
    catbird().pull(TEXT).release(lost);
    assertThat(claim(TEXT, 1)).hasSize(1);

    assertThat(catbird().pull(TEXT).completeAll(jobs)).containsExactly(lost);
    assertThat(state(lost.id())).isEqualTo(JobState.RUNNING);
    assertThat(catbird().jobs(JobFilter.all().withState(JobState.COMPLETED)).count().value())
        .isEqualTo(JOBS - 1);
  }

  private void assertNothingIsStored() {
    for (String table : List.of("cb_job_results", "cb_messages", "cb_keys")) {
      assertThat(db.queryLong("SELECT count(*) FROM " + table)).isZero();
    }
  }

  private NewJob<String> job(int n) {
    return TEXT.job(Integer.toString(n))
        .withDueAt(start.minusSeconds(n))
        .withPriority(n == 5 ? 9 : n % 2)
        .withDeduplicationKey("key " + n);
  }

  private void completeAll() {
    assertThat(catbird().pull(TEXT).completeAll(claim(TEXT, JOBS))).isEmpty();
    assertThat(db.queryLong("SELECT count(*) FROM cb_job_results")).isBetween(2L, JOBS / 10L);
  }
}
