package dev.catbird.workflows;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobRef;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.job.WorkflowStatus;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Random graphs on two processes. Try others with {@code -Djqwik.seed=N}. */
class RandomGraphTest extends WorkflowFixture {
  private static final int WORKFLOWS = 30;
  private static final int ROUNDS = 8;
  private static final Queue WIDE = Queue.named("wide").withConcurrency(100);
  private static final JobType<Integer> FOUNDER = WIDE.jobType("founder", Integer.class);
  private static final JobType<Place> NODE = nodeType("node");
  private static final JobType<Place> SIGNALLED = nodeType("signalled").withSignal(GO);

  record Place(int workflow, int node) {}

  private record Run(GraphModel model, long id, List<Long> jobs) {}

  private final Random random = new Random(Long.getLong("jqwik.seed", 1));
  private final List<GraphModel> models =
      Stream.generate(() -> new GraphModel(random)).limit(WORKFLOWS).toList();
  private final Map<Place, Integer> starts = new ConcurrentHashMap<>();
  private final List<Run> runs = new ArrayList<>();

  private static JobType<Place> nodeType(String name) {
    return WIDE.jobType(name, Place.class)
        .withMaxAttempts(GraphModel.MAX_ATTEMPTS)
        .withBackoff(Backoff.fixed(Duration.ZERO));
  }

  @BeforeEach
  void startTheWorkflows() {
    for (Catbird process : List.of(catbird(), otherProcess())) {
      db.start(
          process
              .runtime()
              .handle(FOUNDER, this::found)
              .handle(NODE, this::run)
              .handle(SIGNALLED, this::run));
    }
    for (int w = 0; w < WORKFLOWS; w++) {
      long id =
          w % 2 == 0 ? enqueue(graph(w)).id() : awaitJob(catbird().enqueue(FOUNDER, w).id()).id();
      runs.add(
          new Run(
              models.get(w),
              id,
              nodes(catbird().workflowStatus(id).orElseThrow()).map(JobStatus::id).toList()));
    }
  }

  @Test
  void failuresRetriesSignalsAndCancellationsHaveTheModelsOutcome() {
    for (int round = 0; round < ROUNDS; round++) {
      awaitTheModel();
      runs.forEach(this::actOnBoth);
    }
    awaitTheModel();

    assertThat(seen).isEmpty();
    assertThat(models)
        .map(model -> model.outcome().workflow())
        .contains(COMPLETED, FAILED, CANCELLED);
  }

  @Test
  void changesThatRaceTheHandlersLeaveNoWorkflowStuckAndRunNoJobEarly() {
    for (int i = 0; i < WORKFLOWS * ROUNDS; i++) {
      Run run = runs.get(random.nextInt(WORKFLOWS));
      long job = run.jobs().get(random.nextInt(run.jobs().size()));
      catbird().cancelJob(job);
      catbird().retryJob(job);
      catbird().signal(run.id(), GO, "go");
    }

    // Whatever the races left, retrying each failure in its turn must bring all to completion.
    for (Run run : runs) {
      Wait.until(() -> nudge(run) == COMPLETED);
    }
    assertThat(seen).isEmpty();
  }

  private JobState nudge(Run run) {
    catbird().signal(run.id(), GO, "go");
    WorkflowStatus status = catbird().workflowStatus(run.id()).orElseThrow();
    for (JobStatus job : nodes(status).toList()) {
      Place place = new Place(runs.indexOf(run), run.jobs().indexOf(job.id()));
      if (job.state() == RUNNING && node(place).hangs() && starts.getOrDefault(place, 0) == 1) {
        catbird().cancelJob(job.id());
      } else if (job.state() == FAILED || job.state() == CANCELLED) {
        catbird().retryJob(job.id());
      }
    }
    return status.state();
  }

  private void actOnBoth(Run run) {
    GraphModel model = run.model();
    List<JobState> states = model.outcome().jobs();
    // Mostly a job that can still change.
    int node =
        IntStream.generate(() -> random.nextInt(states.size()))
            .limit(4)
            .filter(i -> states.get(i) != COMPLETED)
            .findFirst()
            .orElse(0);
    long job = run.jobs().get(node);
    int choice = random.nextInt(20);
    if (choice == 0) {
      assertThat(catbird().cancelWorkflow(run.id())).isEqualTo(model.cancelAll());
    } else if (choice < 5) {
      assertThat(catbird().signal(run.id(), GO, "go")).isEqualTo(model.signal());
    } else if (choice < 12) {
      assertThat(catbird().cancelJob(job)).isEqualTo(model.cancel(node));
    } else {
      assertThat(catbird().retryJob(job)).isEqualTo(model.retry(node));
    }
  }

  private void awaitTheModel() {
    for (Run run : runs) {
      Wait.untilAsserted(
          () ->
              assertThat(outcome(run))
                  .as("%s", run.model().nodes())
                  .isEqualTo(run.model().outcome()));
    }
  }

  private GraphModel.Outcome outcome(Run run) {
    WorkflowStatus status = catbird().workflowStatus(run.id()).orElseThrow();
    return new GraphModel.Outcome(
        status.state(),
        nodes(status).map(JobStatus::state).toList(),
        IntStream.range(0, run.jobs().size())
            .mapToObj(n -> starts.getOrDefault(new Place(runs.indexOf(run), n), 0))
            .toList());
  }

  private static Stream<JobStatus> nodes(WorkflowStatus status) {
    return status.jobs().stream().filter(job -> !job.type().equals(FOUNDER.name()));
  }

  private JobGraph.Builder graph(int workflow) {
    JobGraph.Builder graph = JobGraph.builder();
    for (Place place : places(workflow)) {
      graph.add(
          "n" + place.node(),
          job(place),
          node(place).after().stream().map(i -> "n" + i).toArray(String[]::new));
    }
    return graph;
  }

  private void found(Job<Integer> founder) {
    List<JobRef> added = new ArrayList<>();
    for (Place place : places(founder.payload())) {
      JobRef[] after = node(place).after().stream().map(added::get).toArray(JobRef[]::new);
      added.add(
          after.length == 0
              ? founder.enqueue(job(place))
              : founder.enqueueAfter(job(place), after));
    }
  }

  private void run(Job<Place> job) throws InterruptedException, IOException {
    GraphModel.Node node = node(job.payload());
    if (!node.anyOutcome()
        && job.dependencies().stream().filter(status -> status.state() == COMPLETED).count()
            != node.after().size()) {
      seen.add(job.payload() + " ran before its dependencies completed");
    }
    int start = starts.merge(job.payload(), 1, Integer::sum);
    if (node.hangs() && start == 1) {
      new CountDownLatch(1).await();
    }
    if (start <= node.failures()) {
      throw new IOException("start " + start + " broke");
    }
  }

  private List<Place> places(int workflow) {
    return IntStream.range(0, models.get(workflow).nodes().size())
        .mapToObj(n -> new Place(workflow, n))
        .toList();
  }

  private GraphModel.Node node(Place place) {
    return models.get(place.workflow()).nodes().get(place.node());
  }

  private NewJob<Place> job(Place place) {
    NewJob<Place> job = (node(place).needsSignal() ? SIGNALLED : NODE).job(place);
    return node(place).anyOutcome() ? job.withAnyOutcome() : job;
  }
}
