package dev.catbird.bench;

import static org.jobrunr.server.BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration;

import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServer;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;

/** JobRunr's free edition, through job requests, which spare it the analysis of lambdas. */
public final class JobRunrJobs implements JavaLibrary {
  static final Contender CONTENDER =
      new Contender(
          "jobrunr",
          "JobRunr",
          () -> ChildProcess.java(JobRunrJobs.class),
          new UnsettledJobs("jobrunr_jobs", "state", "state <> 'SUCCEEDED'"),
          new MaxJobs(5_000, 10_000),
          Wakeups.NONE);

  private static final int WORKERS = 50;
  private static final Duration SHORTEST_POLL_ALLOWED = Duration.ofSeconds(5);

  // JobRunr creates a handler for each job, from its class alone.
  private static volatile Consumer<Payload> handler;

  private JobRequestScheduler scheduler;
  private BackgroundJobServer server;

  public record Request(Payload payload) implements JobRequest {
    @Override
    public Class<Handler> getJobRequestHandler() {
      return Handler.class;
    }
  }

  public static final class Handler implements JobRequestHandler<Request> {
    @Override
    public void run(Request request) {
      handler.accept(request.payload());
    }
  }

  @Override
  public int poolSize() {
    return WORKERS + 2;
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    var jobRunr =
        JobRunr.configure()
            .useStorageProvider(new PostgresStorageProvider(pool, schema + "."))
            .useBackgroundJobServer(
                usingStandardBackgroundJobServerConfiguration()
                    .andWorkerCount(WORKERS)
                    .andPollInterval(SHORTEST_POLL_ALLOWED),
                false)
            .initialize();
    scheduler = jobRunr.getJobRequestScheduler();
    server = jobRunr.getBackgroundJobServer();
  }

  @Override
  public void enqueue(Payload payload) {
    scheduler.enqueue(new Request(payload));
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    scheduler.enqueue(payloads.stream().map(Request::new));
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) throws InterruptedException {
    JobRunrJobs.handler = handler;
    server.start();
    while (server.isNotReadyToProcessJobs()) {
      Thread.sleep(1);
    }
    // Fetches at once, so that a short run does not count the wait for the first poll.
    server.getJobSteward().notifyThreadIdle();
  }

  @Override
  public void stop() {
    JobRunr.destroy();
  }
}
