package dev.catbird.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Signal;
import dev.catbird.job.WorkflowStatus;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** What the workflow tests share: job types whose payload names one of the {@link Tasks}. */
abstract class WorkflowFixture extends DatabaseFixture {
  static final Queue QUEUE = Queue.named("main");
  static final Signal<String> GO = Signal.named("go", String.class);
  static final Duration DEADLINE = Duration.ofHours(1);

  static final JobType<String> TASK = type(QUEUE, "task");
  static final JobType<String> ELSEWHERE = type(Queue.named("other"), "elsewhere");
  static final JobType<String> PATIENT = type(QUEUE, "patient").withSignal(GO);
  static final JobType<String> IMPATIENT = type(QUEUE, "impatient").withSignal(GO, DEADLINE);
  static final Output<String> RESULT = TASK.output(String.class);

  final Tasks tasks = new Tasks();

  /** What handlers have noted, for the test's own thread to check. */
  final List<Object> seen = new CopyOnWriteArrayList<>();

  /** Tried twice, with no wait between. */
  static JobType<String> type(Queue queue, String name) {
    return queue
        .jobType(name, String.class)
        .withMaxAttempts(2)
        .withBackoff(Backoff.fixed(Duration.ZERO));
  }

  static NewJob<String> task(String name) {
    return TASK.job(name);
  }

  RuntimeBuilder runtime(Catbird process) {
    RuntimeBuilder builder = process.runtime();
    Stream.of(TASK, ELSEWHERE, PATIENT, IMPATIENT).forEach(type -> builder.handle(type, tasks));
    return builder;
  }

  CatbirdRuntime start() {
    return db.start(runtime(catbird()));
  }

  /** Enqueues the task named "first". */
  long begin() {
    return catbird().enqueue(task("first")).id();
  }

  EnqueuedGraph enqueue(JobGraph.Builder graph) {
    return catbird().enqueueGraph(graph.build());
  }

  static long id(EnqueuedGraph graph, String name) {
    return graph.jobIds().get(name);
  }

  List<JobStatus> jobs(long workflow) {
    return catbird().workflowStatus(workflow).orElseThrow().jobs();
  }

  JobState state(long workflow) {
    return catbird().workflowStatus(workflow).orElseThrow().state();
  }

  /** Waits for the end, which must be this one. */
  WorkflowStatus awaitEnd(long workflow, JobState expected) {
    WorkflowStatus ended = catbird().awaitWorkflow(workflow, Wait.LIMIT);
    assertThat(ended.state()).as("%s", ended.jobs()).isEqualTo(expected);
    return ended;
  }

  void awaitJobs(long workflow, JobState... expected) {
    Wait.untilAsserted(
        () -> assertThat(jobs(workflow)).extracting(JobStatus::state).containsExactly(expected));
  }

  /** Runs another workflow to its end, by which time all earlier changes have had their effect. */
  void catchUp() {
    awaitEnd(enqueue(JobGraph.builder().add("probe", task("probe"))).id(), JobState.COMPLETED);
  }
}
