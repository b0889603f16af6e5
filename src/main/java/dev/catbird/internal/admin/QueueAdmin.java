package dev.catbird.internal.admin;

import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.client.PullState;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.JobHistory;
import dev.catbird.internal.store.JobSample;
import dev.catbird.internal.store.JobSearch;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.OpenClaims;
import dev.catbird.internal.store.QueueFacts;
import dev.catbird.internal.store.QueueSettings;
import dev.catbird.internal.store.Schedules;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.job.Count;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.job.Throughput;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What operators ask of queues and do to them, on the pool or in their transaction. */
public record QueueAdmin(Installation installation, Sessions sessions) {
  private static final long POLL_MILLIS = 25;

  private record Status(
      String name,
      boolean isPaused,
      Limits limits,
      Limits declaredLimits,
      List<String> types,
      Map<JobState, Count> counts,
      Optional<Duration> oldestReadyAge,
      Count completedInLastMinute,
      Count failedInLastMinute,
      List<String> processes)
      implements QueueStatus {}

  public List<QueueStatus> list() {
    return sessions.run(session -> statuses(session, QueueFacts.names(session)));
  }

  public QueueStatus status(Queue queue) {
    return sessions.run(session -> statuses(session, List.of(name(queue)))).get(0);
  }

  public Throughput throughput(Instant from, Instant until, Duration step, int limit) {
    Require.time("The start", from);
    Require.time("The end", until);
    Require.atLeast("The step", step, Duration.ofSeconds(1));
    Require.positive("The limit", limit);
    return sessions.run(session -> JobHistory.count(session, from, until, step, limit));
  }

  public boolean setPaused(Queue queue, boolean paused) {
    return changed(
        sessions.atomically(session -> QueueSettings.setPaused(session, name(queue), paused)));
  }

  public boolean override(Queue queue, @Nullable Limits limits) {
    return changed(
        sessions.atomically(session -> QueueSettings.override(session, name(queue), limits)));
  }

  public long drop(Queue queue) {
    long removed =
        new FilteredJobs(installation, sessions, JobFilter.all().withQueue(name(queue))).purge();
    sessions.perform(session -> QueueSettings.drop(session, queue.name()));
    installation.pulls().values().forEach(PullState::dropped);
    return removed;
  }

  public void awaitNoneRunning(Queue queue, Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    JobFilter running = JobFilter.all().withQueue(name(queue)).withState(JobState.RUNNING);
    // The jobs of a claim that began before the pause show as running only once it has committed.
    Set<String> claims = new HashSet<>(sessions.run(OpenClaims::list));
    do {
      Interrupts.unchecked("waiting for running jobs", () -> Thread.sleep(POLL_MILLIS));
      if (!claims.isEmpty()) {
        claims.retainAll(sessions.run(OpenClaims::list));
      }
      if (claims.isEmpty()
          && sessions.run(session -> JobSearch.find(session, running, null, 1, true)).isEmpty()) {
        return;
      }
    } while (deadline - System.nanoTime() > 0);
    throw new AwaitTimeoutException(
        "%s is paused, but %s after %s."
            .formatted(
                queue,
                claims.isEmpty()
                    ? "jobs were still running"
                    : "a transaction that has claimed jobs was still open",
                timeout));
  }

  private boolean changed(boolean changed) {
    installation.wakeups().deliver(List.of(Hint.Other.QUEUES));
    return changed;
  }

  private static String name(Queue queue) {
    return Require.present("The queue", queue).name();
  }

  private static List<QueueStatus> statuses(Session session, List<String> names) {
    Instant recently = Schedules.now(session).minusSeconds(60);
    JobSample sample = new JobSample(session, recently);
    return names.stream().map(name -> status(session, name, sample, recently)).toList();
  }

  /** What the sample shows to be far too many to count is not counted at all. */
  private static Count count(
      Session session, JobFilter filter, JobSample.Estimate estimate, boolean deep) {
    return estimate.floor() > JobSearch.EXACT_UP_TO
        ? new Count(estimate.value(), false)
        : JobSearch.count(session, filter, deep, estimate::value);
  }

  private static QueueStatus status(
      Session session, String name, JobSample sample, Instant recently) {
    JobFilter all = JobFilter.all().withQueue(name);
    Map<JobState, Count> counts = new EnumMap<>(JobState.class);
    for (JobState state : JobState.values()) {
      boolean deep =
          state == JobState.RUNNING && !Objects.requireNonNull(counts.get(JobState.READY)).exact();
      counts.put(
          state, count(session, all.withState(state), sample.estimate(name, state, false), deep));
    }
    List<JobSearch.Mark> oldest =
        JobSearch.find(session, all.withState(JobState.READY), null, 1, false);
    QueueFacts.Facts facts = QueueFacts.read(session, name);
    Function<JobState, Count> recent =
        state ->
            count(
                session,
                all.withTimeFrom(recently).withState(state),
                sample.estimate(name, state, true),
                false);
    QueueSettings.Row settings =
        QueueSettings.read(session, name)
            .orElse(new QueueSettings.Row(false, Limits.none(), Limits.none()));
    return new Status(
        name,
        settings.paused(),
        settings.limits(),
        settings.declared(),
        facts.types(),
        Collections.unmodifiableMap(counts),
        oldest.stream()
            .findFirst()
            .map(key -> Duration.between(Micros.toInstant(key.time()), facts.now())),
        recent.apply(JobState.COMPLETED),
        recent.apply(JobState.FAILED),
        facts.processes());
  }
}
