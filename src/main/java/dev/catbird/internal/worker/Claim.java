package dev.catbird.internal.worker;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.ClaimedMessage;
import dev.catbird.internal.store.Claims;
import dev.catbird.internal.store.Claims.Allowance;
import dev.catbird.internal.store.Claims.Claimant;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Database.Unfinished;
import dev.catbird.internal.store.LimitedClaims;
import dev.catbird.internal.store.LimitedClaims.Claimed;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.store.Session;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One claim, to be sent once in one of three ways. Its jobs count against the worker's capacity,
 * and if it fails after it was sent, it is undone.
 */
final class Claim {
  private final QueueWorker worker;
  private final Database database;
  private final Lease lease;
  private final Claimant claimant;
  private final List<Place> from;
  private final Allowance limits;
  private final long token = Claims.newToken();
  private boolean sent;

  Claim(
      QueueWorker worker,
      Database database,
      Lease lease,
      Set<String> types,
      List<Place> from,
      Allowance limits) {
    this.worker = worker;
    this.database = database;
    this.lease = lease;
    this.claimant = worker.claimant(lease, types);
    this.from = from;
    this.limits = limits;
  }

  /** In one round trip, for a queue without limits. */
  Claimed plain() {
    return claimed(send(() -> database.run(session -> claim(session, limits)), jobs -> jobs));
  }

  Claimed withinLimits() {
    return send(
        () ->
            database.atomically(
                session ->
                    LimitedClaims.claim(
                        session, claimant.queue(), limits, allowed -> claim(session, allowed))),
        Claimed::jobs);
  }

  /** As {@link #plain}, but leaves the payloads and the commit to {@code commits}. */
  Claimed overlapped(ClaimCommits commits) {
    Unfinished<List<ClaimedJob>> open =
        send(() -> database.begin(this::claimBare, ClaimedMessage::fetch), Unfinished::soFar);
    commits.finishSoon(() -> finish(open), lease);
    return claimed(open.soFar());
  }

  private Claimed claimed(List<ClaimedJob> jobs) {
    return new Claimed(jobs, limits.jobs(), 0);
  }

  private List<ClaimedJob> claim(Session session, Allowance allowed) {
    sent = true;
    return Claims.claim(session, claimant, token, from, allowed);
  }

  private List<ClaimedJob> claimBare(Session session) {
    sent = true;
    return Claims.claimBare(session, claimant, token, from, limits);
  }

  private <T> T send(Supplier<T> request, Function<T, List<ClaimedJob>> jobsOf) {
    List<ClaimedJob> jobs = List.of();
    try {
      T answer = request.get();
      jobs = jobsOf.apply(answer);
      return answer;
    } catch (RuntimeException | Error e) {
      if (sent) {
        worker.doubts().add(lease, token);
      }
      throw e;
    } finally {
      worker.capacity().claimed(jobs);
    }
  }

  private List<ClaimedJob> finish(Unfinished<List<ClaimedJob>> open) {
    try {
      return open.finish().get();
    } catch (RuntimeException | Error e) {
      worker.doubts().add(lease, token);
      open.soFar().forEach(worker.capacity()::settled);
      throw e;
    }
  }
}
