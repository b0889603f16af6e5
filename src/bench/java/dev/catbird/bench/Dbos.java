package dev.catbird.bench;

import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import dev.dbos.transact.workflow.WorkflowHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * DBOS Transact, with as few writes as each shape allows. Workflows are called directly, since its
 * queues would add writes and polling, and a job is a step only where nothing else records its end.
 */
public final class Dbos implements JavaLibrary {
  /** The setting for how many workflows are under way at once. */
  private static final String CALLERS = "callers";

  // Before Java 21 it has 50 threads a core, and parents that took them all would starve their
  // children.
  private static final List<Map<String, Integer>> SETTINGS =
      Stream.of(4, 12, 32).map(callers -> Map.of(CALLERS, callers)).toList();

  static final Contender CONTENDER =
      new Contender(
          "dbos",
          "DBOS",
          () -> ChildProcess.java(Dbos.class),
          new UnsettledJobs("workflow_status", "created_at", "status <> 'SUCCESS'"),
          new MaxJobs(Options.scaled(8_800), Integer.MAX_VALUE),
          Wakeups.SAME_PROCESS,
          SETTINGS,
          SETTINGS);

  private DBOS dbos;
  private Workflows workflows;
  private Shape shape;
  private ExecutorService callers;
  private Consumer<Payload> handler;

  public interface Workflows {
    void chain(Payload workflow);

    void fanOut(Payload workflow);

    void branch(Payload job);
  }

  public final class Bodies implements Workflows {
    @Override
    @Workflow
    public void chain(Payload workflow) {
      dbos.runStep(() -> handler.accept(shape.first(workflow)), "first");
      dbos.runStep(() -> handler.accept(shape.branch(workflow, 0)), "second");
      handler.accept(shape.join(workflow));
    }

    /** Steps run one after another, so branches that run side by side are child workflows. */
    @Override
    @Workflow
    public void fanOut(Payload workflow) {
      handler.accept(shape.first(workflow));
      List<WorkflowHandle<Void, RuntimeException>> children = new ArrayList<>();
      for (int branch = 0; branch < shape.branches(); branch++) {
        Payload job = shape.branch(workflow, branch);
        children.add(dbos.startWorkflow(() -> workflows.branch(job)));
      }
      children.forEach(WorkflowHandle::getResult);
      handler.accept(shape.join(workflow));
    }

    @Override
    @Workflow
    public void branch(Payload job) {
      handler.accept(job);
    }
  }

  @Override
  public int poolSize() {
    return 34;
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    shape = new Shape(settings.get(Shape.BRANCHES));
    callers = Executors.newFixedThreadPool(settings.get(CALLERS));
    dbos = new DBOS(DBOSConfig.defaults("bench").withDataSource(pool).withDatabaseSchema(schema));
    workflows = dbos.registerProxy(Workflows.class, new Bodies());
  }

  @Override
  public void enqueue(Payload workflow) {
    if (shape.equals(Shape.CHAIN)) {
      workflows.chain(workflow);
    } else {
      workflows.fanOut(workflow);
    }
  }

  /** It has no call that starts many workflows. This one returns when they have ended. */
  @Override
  public void enqueueAll(List<Payload> payloads) {
    payloads.stream()
        .map(workflow -> CompletableFuture.runAsync(() -> enqueue(workflow), callers))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    this.handler = handler;
    dbos.launch();
  }

  @Override
  public void stop() {
    callers.shutdown();
    dbos.shutdown();
  }
}
