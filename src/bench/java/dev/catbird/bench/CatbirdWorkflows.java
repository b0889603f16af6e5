package dev.catbird.bench;

import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.catbird.job.JobType;
import java.util.List;
import java.util.function.Consumer;

/** Catbird's workflows, on the queue that its plain jobs use. What is enqueued is a first job. */
final class CatbirdWorkflows extends CatbirdLibrary {
  static final Contender CONTENDER =
      new Contender(
          "catbird-workflows",
          Row.CATBIRD,
          () -> ChildProcess.java(CatbirdWorkflows.class),
          new UnsettledJobs("cb_workflows", "id", "state IS NULL"),
          MaxJobs.ANY,
          Wakeups.ANY_PROCESS);

  private static final JobType<Payload> FIRST = CatbirdJobs.QUEUE.jobType("first", Payload.class);
  private static final JobType<Payload> BRANCH = CatbirdJobs.QUEUE.jobType("branch", Payload.class);
  private static final JobType<Payload> JOIN = CatbirdJobs.QUEUE.jobType("join", Payload.class);

  @Override
  public void enqueue(Payload workflow) {
    catbird().enqueue(FIRST, workflow);
  }

  @Override
  public void enqueueAll(List<Payload> workflows) {
    catbird().enqueueAll(workflows.stream().map(FIRST::job).toList());
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    Shape shape = new Shape(setting(Shape.BRANCHES));
    catbird()
        .runtime()
        .handle(
            FIRST,
            job -> {
              Payload workflow = job.payload();
              handler.accept(shape.first(workflow));
              for (int branch = 0; branch < shape.branches(); branch++) {
                job.enqueue(BRANCH, shape.branch(workflow, branch));
              }
              job.enqueueAfter(JOIN, shape.join(workflow));
            })
        .handle(BRANCH, job -> handler.accept(job.payload()))
        .handle(JOIN, job -> handler.accept(job.payload()))
        .start();
  }
}
