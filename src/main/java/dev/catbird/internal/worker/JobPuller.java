package dev.catbird.internal.worker;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.client.PullState.View;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Pulls;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.internal.store.Settlements;
import dev.catbird.internal.workflow.Resolving;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Puller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pull API: a runtime's own claim and settlements, called by the user. */
public final class JobPuller<T> implements Puller<T> {
  static final Logger LOG = LoggerFactory.getLogger(Puller.class);

  private static final long QUICKEST_POLL = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long SLOWEST_POLL = TimeUnit.MILLISECONDS.toNanos(100);

  private final Installation installation;
  private final Sessions sessions;
  private final JobType<T> type;
  private final PullClaims<T> claims;

  public JobPuller(Installation installation, Sessions sessions, JobType<T> type) {
    this.installation = installation;
    this.sessions = sessions;
    this.type = type;
    this.claims = new PullClaims<>(installation, sessions, type);
  }

  @Override
  public List<Job<T>> claim(int max, Duration visibility) {
    requireAmount(max);
    requireVisibility(visibility);
    return List.copyOf(
        claims.claim(
            max, view -> sessions.atomically(session -> lease(session, view, max, visibility))));
  }

  @Override
  public List<Job<T>> claim(int max, Duration visibility, Duration wait) {
    long deadline = System.nanoTime() + Require.notNegative("The wait", wait).toNanos();
    List<Job<T>> jobs = claim(max, visibility);
    for (long poll = QUICKEST_POLL;
        jobs.isEmpty() && deadline - System.nanoTime() > 0;
        poll = Math.min(SLOWEST_POLL, 2 * poll)) {
      long rest = Math.min(poll, deadline - System.nanoTime());
      Interrupts.unchecked("waiting for a job", () -> TimeUnit.NANOSECONDS.sleep(rest));
      installation.lifetime().requireOpen();
      jobs = claim(max, visibility);
    }
    return jobs;
  }

  @Override
  public List<Job<T>> pop(int max) {
    requireAmount(max);
    List<Outcome> outcomes = new ArrayList<>();
    List<PulledJob<T>> popped =
        claims.claim(
            max,
            view ->
                sessions.atomically(
                    session -> {
                      List<PulledJob<T>> jobs = claims.take(session, view, max);
                      jobs.forEach(job -> outcomes.add(Outcome.completed(job, false)));
                      write(installation, Sessions.within(session), outcomes);
                      return jobs;
                    }));
    followUp(outcomes);
    return List.copyOf(popped);
  }

  @Override
  public Optional<Job<T>> completeAndClaim(Job<T> job, Duration visibility) {
    requireVisibility(visibility);
    Outcome outcome = returned(own(job), false);
    View view = claims.state().recent().orElseGet(claims::view);
    List<PulledJob<T>> next =
        sessions.atomically(
            session -> {
              if (!write(installation, Sessions.within(session), List.of(outcome)).isEmpty()) {
                throw outcome.job().claimLost();
              }
              return lease(session, view, 1, visibility);
            });
    followUp(List.of(outcome));
    // The next job may be one that only this completion lets through.
    return next.isEmpty() ? claim(visibility) : Optional.of(next.get(0));
  }

  @Override
  public List<Job<T>> extendAll(Collection<Job<T>> jobs, Duration visibility) {
    requireVisibility(visibility);
    List<ClaimedJob> rows =
        distinct(jobs).stream()
            .map(job -> job.claim)
            .sorted(Comparator.comparingLong(ClaimedJob::id))
            .toList();
    Set<Long> held = sessions.run(session -> Pulls.extend(session, rows, visibility));
    return jobs.stream().filter(job -> !held.contains(job.id())).toList();
  }

  @Override
  public List<Job<T>> completeAll(Collection<Job<T>> jobs) {
    return settle(jobs, job -> returned(job, false));
  }

  @Override
  public List<Job<T>> deleteAll(Collection<Job<T>> jobs) {
    return settle(jobs, job -> returned(job, true));
  }

  @Override
  public List<Job<T>> releaseAll(Collection<Job<T>> jobs) {
    return settle(jobs, job -> Outcome.of(job, Kind.INTERRUPT));
  }

  @Override
  public List<Job<T>> failAll(Collection<Job<T>> jobs, Throwable error) {
    Require.present("The error", error);
    return settle(jobs, job -> thrown(job, error));
  }

  /** Writes outcomes of any kinds, and answers with the ids of the jobs whose claims were lost. */
  static Set<Long> write(Installation installation, Sessions sessions, List<Outcome> outcomes) {
    Set<Long> lost = new HashSet<>();
    outcomes.stream()
        .sorted(Comparator.comparingLong(outcome -> outcome.job().id()))
        .collect(Collectors.groupingBy(Outcome::kind))
        .forEach(
            (kind, group) -> {
              LongPredicate held =
                  Settlements.write(sessions, kind, group, installation.wakeups()).held();
              group.stream()
                  .map(outcome -> outcome.job().id())
                  .filter(id -> !held.test(id))
                  .forEach(lost::add);
            });
    return lost;
  }

  private List<PulledJob<T>> lease(Session session, View view, int max, Duration visibility) {
    List<PulledJob<T>> jobs = claims.take(session, view, max);
    if (!jobs.isEmpty()) {
      Pulls.lease(session, jobs.stream().map(job -> job.claim).toList(), visibility);
    }
    return jobs;
  }

  private List<Job<T>> settle(Collection<Job<T>> jobs, Function<PulledJob<T>, Outcome> ending) {
    List<Outcome> outcomes = distinct(jobs).stream().map(ending).toList();
    Set<Long> lost = write(installation, sessions, outcomes);
    followUp(outcomes);
    return jobs.stream().filter(job -> lost.contains(job.id())).toList();
  }

  private void followUp(List<Outcome> outcomes) {
    for (Outcome outcome : outcomes) {
      ((PulledJob<?>) outcome.job()).settled();
      outcome.followUp();
    }
    if (outcomes.stream().anyMatch(outcome -> outcome.kind() != Kind.COMPLETE)) {
      claims.state().forget();
    }
    if (outcomes.stream().anyMatch(o -> o.claim().isInWorkflow() || o.effects().addsToWorkflow())) {
      Resolving.onTheSpot(installation, sessions);
    }
  }

  private Collection<PulledJob<T>> distinct(Collection<Job<T>> jobs) {
    Map<Long, PulledJob<T>> byId = new LinkedHashMap<>();
    for (Job<T> job : Require.present("The list of jobs", jobs)) {
      PulledJob<T> other = byId.put(own(job).id(), own(job));
      if (other != null && other.claim.token() != own(job).claim.token()) {
        throw new IllegalArgumentException(job + " is in the list twice, from different claims.");
      }
    }
    return byId.values();
  }

  private PulledJob<T> own(Job<T> job) {
    if (Require.present("The job", job) instanceof PulledJob<T> pulled
        && job.type().name().equals(type.name())) {
      return pulled;
    }
    throw new IllegalArgumentException(
        job + " was not claimed by a puller of type \"" + type.name() + "\".");
  }

  private static Outcome returned(PulledJob<?> job, boolean drop) {
    Throwable error = job.endedWith();
    return error == null ? Outcome.completed(job, drop) : thrown(job, error);
  }

  private static Outcome thrown(PulledJob<?> job, Throwable error) {
    return Outcome.thrown(job, error, e -> LOG.error("The backoff of {} threw.", job.type(), e));
  }

  private static void requireAmount(int max) {
    Require.between("The number of jobs to claim", max, 1, 10_000);
  }

  private static void requireVisibility(Duration visibility) {
    Require.atLeast("The visibility timeout", visibility, Duration.ofMillis(1));
  }
}
