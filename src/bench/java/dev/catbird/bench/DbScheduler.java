package dev.catbird.bench;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.serializer.JacksonSerializer;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** db-scheduler, with the lock-and-fetch polling that it recommends for throughput. */
final class DbScheduler implements JavaLibrary {
  static final Contender CONTENDER =
      new Contender(
          "db-scheduler",
          "db-scheduler",
          () -> ChildProcess.java(DbScheduler.class),
          new UnsettledJobs("scheduled_tasks", "execution_time", "true"),
          new MaxJobs(20_000, Integer.MAX_VALUE),
          Wakeups.SAME_PROCESS);

  private static final int THREADS = 50;

  // The library leaves its table to the user. It gets only the index that its polling reads, since
  // those on priority and heartbeat would slow every write and serve nothing here.
  private static final String CREATE_TABLE =
      """
      CREATE TABLE IF NOT EXISTS scheduled_tasks (
        task_name text, task_instance text, PRIMARY KEY (task_name, task_instance),
        task_data bytea, version bigint NOT NULL, priority smallint,
        execution_time timestamptz NOT NULL,
        picked boolean NOT NULL, picked_by text, last_heartbeat timestamptz,
        last_success timestamptz, last_failure timestamptz, consecutive_failures integer
      );
      CREATE INDEX IF NOT EXISTS scheduled_tasks_due ON scheduled_tasks (execution_time)
      """;

  private Consumer<Payload> handler;
  private final OneTimeTask<Payload> task =
      Tasks.oneTime("no-op", Payload.class)
          .execute((instance, context) -> handler.accept(instance.getData()));
  private Scheduler scheduler;

  @Override
  public int poolSize() {
    return THREADS + 2;
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings)
      throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(CREATE_TABLE);
    }
    scheduler =
        Scheduler.create(pool, task)
            .threads(THREADS)
            .pollUsingLockAndFetch(4, 20)
            .enableImmediateExecution()
            .serializer(new JacksonSerializer())
            .build();
  }

  @Override
  public void enqueue(Payload payload) {
    scheduler.scheduleIfNotExists(instance(payload), Instant.now());
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    scheduler.scheduleBatch(
        payloads.stream().<TaskInstance<?>>map(this::instance).toList(), Instant.now());
  }

  private TaskInstance<Payload> instance(Payload payload) {
    return task.instance(Integer.toString(payload.number()), payload);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    this.handler = handler;
    scheduler.start();
  }

  @Override
  public void stop() {
    scheduler.stop();
  }
}
