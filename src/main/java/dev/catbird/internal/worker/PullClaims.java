package dev.catbird.internal.worker;

import dev.catbird.error.CatbirdException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.client.PullState;
import dev.catbird.internal.client.PullState.View;
import dev.catbird.internal.client.Registry;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Cancellations;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Claims;
import dev.catbird.internal.store.Claims.Allowance;
import dev.catbird.internal.store.Claims.Claimant;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Keys;
import dev.catbird.internal.store.LimitedClaims;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.Survey;
import dev.catbird.internal.upkeep.Timekeeper;
import dev.catbird.internal.workflow.Resolving;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Claims jobs of one type for a caller, and first does what a runtime would have done for it. */
final class PullClaims<T> {
  private static final long MOST_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);
  private static final long WAIT_FOR_UPKEEP_MILLIS = 500;

  private final Installation installation;
  private final Sessions sessions;
  private final JobType<T> type;
  private final PullState state;
  private final Claimant claimant;

  PullClaims(Installation installation, Sessions sessions, JobType<T> type) {
    this.installation = installation;
    this.sessions = sessions;
    this.type = type;
    this.state = installation.pulls().computeIfAbsent(type, any -> new PullState());
    this.claimant =
        new Claimant(
            0,
            0,
            type.queue().name(),
            Stream.concat(Stream.of(type.name()), type.formerNames().stream()).toList());
  }

  PullState state() {
    return state;
  }

  /** Runs a claim with where to look. From a remembered view, a short claim proves nothing. */
  List<PulledJob<T>> claim(int max, Function<View, List<PulledJob<T>>> claim) {
    List<PulledJob<T>> jobs = state.recent().map(claim).orElse(List.of());
    if (jobs.size() < max) {
      state.forget();
    }
    return jobs.isEmpty() ? claim.apply(view()) : jobs;
  }

  View view() {
    if (!state.isDeclared()) {
      onThePool(this::declare);
      if (!state.isDeclared() && !type.queue().limits().equals(Limits.none())) {
        return new View(List.of(), false);
      }
    }
    long started = System.nanoTime();
    List<Hint> hints = survey();
    long cost = System.nanoTime() - started;
    if (hints.stream().anyMatch(hint -> hint instanceof Hint.Keys || hint instanceof Hint.Other)) {
      List<Hint> found = hints;
      onThePool(() -> upkeep(found));
      hints = survey();
    }
    List<Place> lanes = new ArrayList<>();
    boolean limited = false;
    for (Hint hint : hints) {
      if (hint instanceof Hint.Jobs lane) {
        lanes.add(lane.from());
      }
      limited |=
          hint instanceof Hint.Restricted queue
              && queue.queue().equals(claimant.queue())
              && queue.limited();
    }
    Collections.sort(lanes);
    View view = new View(lanes, limited);
    state.surveyed(view, cost);
    return view;
  }

  /** Must be part of a transaction. Jobs that are not to be run are ended here, and left out. */
  List<PulledJob<T>> take(Session session, View view, int max) {
    List<PulledJob<T>> fit = new ArrayList<>();
    for (boolean again = !view.lanes().isEmpty(); again; ) {
      List<ClaimedJob> claimed = claimRows(session, view, max);
      List<Outcome> unfit = new ArrayList<>();
      for (ClaimedJob row : claimed) {
        PulledJob<T> job = new PulledJob<>(row, type, installation);
        Optional.ofNullable(Outcome.ifUnfit(job)).ifPresentOrElse(unfit::add, () -> fit.add(job));
      }
      JobPuller.write(installation, Sessions.within(session), unfit);
      again = fit.isEmpty() && !unfit.isEmpty();
    }
    if (!fit.isEmpty()) {
      state.claimedThrough(fit.get(fit.size() - 1).claim.place());
      JobEvents.publishStarts(Sessions.within(session), fit);
    }
    return fit;
  }

  private List<ClaimedJob> claimRows(Session session, View view, int max) {
    Allowance all = new Allowance(max, max, MOST_BYTES, true, false);
    Function<Allowance, List<ClaimedJob>> claim =
        allowance -> Claims.claim(session, claimant, Claims.newToken(), view.lanes(), allowance);
    return view.limited()
        ? LimitedClaims.claim(session, claimant.queue(), all, claim).jobs()
        : claim.apply(all);
  }

  private List<Hint> survey() {
    return sessions.run(session -> Survey.ofQueue(session, claimant.queue(), claimant.types()));
  }

  private void declare() {
    Registry.declareTypes(installation.database(), List.of(type));
    state.declared();
  }

  private void upkeep(List<Hint> hints) {
    Database database = installation.database().impatient(Duration.ofSeconds(60));
    if (hints.contains(Hint.Other.TIMERS)) {
      Timekeeper.pass(database);
    }
    if (hints.contains(Hint.Other.CANCELS)) {
      database.perform(Cancellations::sweep);
    }
    if (hints.contains(Hint.Other.WORKFLOWS)) {
      Resolving.onTheSpot(installation, database);
    }
    database.perform(session -> Keys.open(session, claimant.queue()));
  }

  /** For work whose locks would stall everyone if a caller's transaction held them. */
  private void onThePool(Runnable work) {
    if (sessions.isPool()) {
      work.run();
      return;
    }
    // The caller holds a connection, and the pool may have no other: so it waits only so long, and
    // only one thread at a time waits for the pool.
    Thread thread =
        state.helper(
            () ->
                Supervisor.daemon(
                    "pull upkeep",
                    () -> {
                      try {
                        work.run();
                      } catch (CatbirdException e) {
                        JobPuller.LOG.warn("Upkeep for a pull met an error: {}", e.getMessage());
                      }
                    }));
    Interrupts.unchecked("waiting for upkeep", () -> thread.join(WAIT_FOR_UPKEEP_MILLIS));
  }
}
