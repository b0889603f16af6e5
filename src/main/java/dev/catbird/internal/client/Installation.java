package dev.catbird.internal.client;

import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.Workflows;
import dev.catbird.internal.wake.Wakeups;
import dev.catbird.job.JobType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What one {@code Catbird} shares with its views of transactions and with its runtimes. */
public record Installation(
    Database database,
    Payloads payloads,
    Lifetime lifetime,
    Wakeups wakeups,
    Watch jobWatch,
    Watch workflowWatch,
    Sequencer sequencer,
    Map<JobType<?>, PullState> pulls) {
  public Installation(Database database, Payloads payloads) {
    this(database, payloads, new Lifetime());
  }

  private Installation(Database database, Payloads payloads, Lifetime lifetime) {
    this(
        database,
        payloads,
        lifetime,
        new Wakeups(),
        new Watch("Job", database, lifetime, JobStatuses::ended),
        new Watch("Workflow", database, lifetime, Workflows::ended),
        new Sequencer(database),
        new ConcurrentHashMap<>());
  }

  /** Ends the threads that waiting callers have started. */
  public void close() {
    lifetime.end();
    jobWatch.close();
    workflowWatch.close();
    sequencer.close();
  }
}
