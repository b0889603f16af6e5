package dev.catbird.internal.admin;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.BulkRetry;
import dev.catbird.internal.store.JobChanges;
import dev.catbird.internal.store.JobSearch;
import dev.catbird.internal.store.JobSearch.Mark;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.QueueFronts;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.workflow.Resolving;
import dev.catbird.job.Count;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Jobs;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** The jobs that a filter matches, on the pool or in the caller's transaction. */
public record FilteredJobs(Installation installation, Sessions sessions, JobFilter filter)
    implements Jobs {
  private static final int BATCH = 1000;
  private static final Set<JobState> UNCLAIMED =
      EnumSet.of(JobState.WAITING, JobState.SCHEDULED, JobState.READY);
  private static final Set<JobState> RETRIABLE =
      EnumSet.of(JobState.FAILED, JobState.CANCELLED, JobState.EXPIRED);

  @Override
  public JobPage list(int limit) {
    return page(limit, null, false);
  }

  @Override
  public JobPage list(int limit, String after) {
    return page(limit, PageKeys.parse(after), false);
  }

  @Override
  public JobPage skim(int limit) {
    return page(limit, null, true);
  }

  @Override
  public JobPage skim(int limit, String after) {
    return page(limit, PageKeys.parse(after), true);
  }

  @Override
  public Count count() {
    return sessions.run(session -> JobSearch.count(session, filter));
  }

  @Override
  public long retry() {
    BulkRetry retries = new BulkRetry();
    return retry((session, ids) -> retries.next(session, ids).size());
  }

  @Override
  public long retryFirst() {
    QueueFronts fronts = new QueueFronts();
    BulkRetry retries = new BulkRetry();
    return retry((session, ids) -> fronts.move(session, retries.next(session, ids)));
  }

  @Override
  public long runNow() {
    return change(EnumSet.of(JobState.WAITING, JobState.SCHEDULED), JobChanges::runNow);
  }

  @Override
  public long reschedule(Instant time) {
    Require.time("The time", time);
    // Those that were moved turn up again at their new time, and are not to be counted twice.
    return change(
        UNCLAIMED,
        key -> key.time() != Micros.of(time),
        (session, ids) -> JobChanges.reschedule(session, ids, time));
  }

  @Override
  public long cancel() {
    Set<JobState> live = EnumSet.range(JobState.WAITING, JobState.RUNNING);
    live.add(JobState.FAILED);
    return resolved(change(live, JobChanges::cancelAll));
  }

  @Override
  public long purge() {
    // Live jobs first, so that the workflows which that ends can go in the second round.
    long removed =
        resolved(change(EnumSet.range(JobState.WAITING, JobState.RUNNING), JobChanges::purge));
    return removed + change(EnumSet.range(JobState.COMPLETED, JobState.EXPIRED), JobChanges::purge);
  }

  private JobPage page(int limit, @Nullable Mark after, boolean skim) {
    Require.between("The limit", limit, 1, BATCH);
    return sessions.run(
        session -> {
          JobSearch.Found found =
              skim
                  ? JobSearch.skim(session, filter, after, limit)
                  : JobSearch.list(session, filter, after, limit);
          List<Mark> keys = found.marks();
          Map<Long, JobStatus> byId = new HashMap<>();
          List<Long> ids = keys.stream().map(Mark::id).toList();
          (skim
                  ? JobStatuses.readBriefly(session, installation.payloads(), ids)
                  : JobStatuses.read(session, installation.payloads(), ids))
              .forEach(job -> byId.put(job.id(), job));
          // A job may have moved on between the two statements, and one at an edge need not match.
          List<JobStatus> jobs =
              keys.stream()
                  .map(key -> byId.get(key.id()))
                  .filter(job -> job != null && filter.states().contains(job.state()))
                  .filter(job -> filter.type().map(job.type()::equals).orElse(true))
                  .toList();
          return new JobPage(jobs, found.next().map(PageKeys::text));
        });
  }

  private long change(Set<JobState> allowed, ToIntBiFunction<Session, List<Long>> change) {
    return change(allowed, key -> true, change);
  }

  private long change(
      Set<JobState> allowed, Predicate<Mark> wanted, ToIntBiFunction<Session, List<Long>> change) {
    return within(allowed).map(narrowed -> walk(narrowed, wanted, change)).orElse(0L);
  }

  // Oldest first, so that a running worker gets a key's jobs in their order. It ends at what was
  // newest at the start, so that a job which fails again meanwhile is not retried twice.
  private long retry(ToIntBiFunction<Session, List<Long>> retry) {
    return within(RETRIABLE)
        .flatMap(this::upToNewest)
        .map(bounded -> walk(bounded.withOldestFirst(), key -> true, retry))
        .orElse(0L);
  }

  private Optional<JobFilter> upToNewest(JobFilter newestFirst) {
    return sessions.run(session -> JobSearch.find(session, newestFirst, null, 1, false)).stream()
        .findFirst()
        .map(newest -> newestFirst.withTimeBefore(Micros.toInstant(newest.time() + 1)));
  }

  /** The filter with only these of its states, newest first; empty if it has none of them. */
  private Optional<JobFilter> within(Set<JobState> allowed) {
    JobState[] states = filter.states().stream().filter(allowed::contains).toArray(JobState[]::new);
    return states.length == 0
        ? Optional.empty()
        : Optional.of(filter.withState(states[0], states).withNewestFirst());
  }

  private long walk(
      JobFilter narrowed, Predicate<Mark> wanted, ToIntBiFunction<Session, List<Long>> change) {
    long changed = 0;
    for (List<Mark> keys = next(narrowed, null);
        !keys.isEmpty();
        keys = next(narrowed, keys.get(keys.size() - 1))) {
      List<Long> ids = keys.stream().filter(wanted).map(Mark::id).toList();
      changed += sessions.atomically(session -> change.applyAsInt(session, ids));
    }
    return changed;
  }

  private List<Mark> next(JobFilter narrowed, @Nullable Mark after) {
    // Looking everywhere for running jobs is a scan, so it is done only where they alone are meant.
    boolean thorough = narrowed.states().equals(Set.of(JobState.RUNNING));
    return sessions.run(session -> JobSearch.find(session, narrowed, after, BATCH, thorough));
  }

  private long resolved(long count) {
    Resolving.onTheSpot(installation, sessions);
    return count;
  }
}
