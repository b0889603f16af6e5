package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.internal.store.Settlements;
import dev.catbird.internal.store.Settlements.Written;
import dev.catbird.internal.store.SqlErrors;
import dev.catbird.internal.wake.Wakeups;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Writes outcomes. Whatever ended while the last write was under way goes into the next, so a lone
 * job waits for nothing and a flood costs one statement per few thousand.
 */
final class Settler {
  private static final int MOST_PER_WRITE = 5000;
  private static final long FIRST_DEFERRAL = MILLISECONDS.toNanos(250);
  private static final long LONGEST_DEFERRAL = MILLISECONDS.toNanos(8000);

  /** Outcomes of one kind, in ascending order of id. */
  private record Group(List<Outcome> outcomes, long deferral, long tryAt) {
    Group(List<Outcome> outcomes) {
      this(outcomes, 0, 0);
    }

    Kind kind() {
      return outcomes.get(0).kind();
    }
  }

  private final Installation installation;
  private final Database database;
  private final Supervisor supervisor;
  private final Events events;
  private final JobRunner runner;
  private final Loop loop;

  /** Gets each group that the database refuses, so that sorting one out holds up no other. */
  private final @Nullable Settler second;

  private final ConcurrentLinkedQueue<Outcome> inbox = new ConcurrentLinkedQueue<>();
  private final Deque<Group> groups = new ArrayDeque<>();
  private final PriorityQueue<Group> deferred =
      new PriorityQueue<>((a, b) -> Long.signum(a.tryAt() - b.tryAt()));

  Settler(Installation installation, Supervisor supervisor, Events events, JobRunner runner) {
    this(
        installation,
        supervisor,
        events,
        runner,
        new Settler(installation, supervisor, events, runner, null));
  }

  private Settler(
      Installation installation,
      Supervisor supervisor,
      Events events,
      JobRunner runner,
      @Nullable Settler second) {
    this.second = second;
    this.installation = installation;
    this.database =
        installation
            .database()
            .impatient(Duration.ofSeconds(10), Duration.ofMillis(second == null ? 10 : 50));
    this.supervisor = supervisor;
    this.events = events;
    this.runner = runner;
    this.loop = supervisor.loop(second == null ? "second settler" : "settler", this::step);
  }

  List<Loop> loops() {
    return second == null ? List.of(loop) : List.of(loop, second.loop);
  }

  void submit(Outcome outcome) {
    if (outcome.attempt().completionCommitted()) {
      events.completed(outcome.attempt());
      done(outcome);
    } else {
      inbox.add(outcome);
      loop.wake();
    }
  }

  private long step() {
    if (groups.isEmpty()) {
      gather();
    }
    Group group = groups.peek();
    if (group == null) {
      return deferred.isEmpty() ? Step.UNTIL_WOKEN : deferred.element().tryAt() - System.nanoTime();
    }
    Written written;
    try {
      written = Settlements.write(database, group.kind(), group.outcomes(), installation.wakeups());
    } catch (DatabaseException e) {
      if (SqlErrors.isOutage(e)) {
        throw e;
      }
      isolate(groups.remove(), e);
      return 0;
    }
    report(groups.remove(), written);
    return 0;
  }

  private void gather() {
    // Plain completions go apart from the rest, so that they can be packed.
    List<Outcome> plain = new ArrayList<>();
    List<Outcome> rest = new ArrayList<>();
    Outcome outcome;
    for (int n = 0; n < MOST_PER_WRITE && (outcome = inbox.poll()) != null; n++) {
      (outcome.kind() == Kind.COMPLETE && outcome.isPlain() ? plain : rest).add(outcome);
    }
    addGroups(plain);
    addGroups(rest);
    if (!deferred.isEmpty() && deferred.element().tryAt() - System.nanoTime() <= 0) {
      groups.add(deferred.remove());
    }
  }

  private void addGroups(List<Outcome> all) {
    all.sort(Comparator.comparing(Outcome::kind).thenComparingLong(o -> o.job().id()));
    // A job is here twice if its claim was lost and then won again. Each gets its own write.
    for (int from = 0, to = 1; to <= all.size(); to++) {
      if (to == all.size()
          || all.get(to).kind() != all.get(from).kind()
          || all.get(to).job().id() == all.get(to - 1).job().id()) {
        groups.add(new Group(all.subList(from, to)));
        from = to;
      }
    }
  }

  /** Halves a refused group until the row that the database objects to stands alone. */
  private void isolate(Group group, DatabaseException refusal) {
    List<Outcome> outcomes = group.outcomes();
    if (second != null) {
      outcomes.forEach(second::submit);
      return;
    }
    int half = outcomes.size() / 2;
    if (half > 0) {
      groups.push(new Group(outcomes.subList(half, outcomes.size())));
      groups.push(new Group(outcomes.subList(0, half)));
      return;
    }
    if (!SqlErrors.isContention(refusal)) {
      supervisor.report("settler", refusal);
      if (group.kind() == Kind.COMPLETE) {
        groups.add(new Group(List.of(runner.failure(outcomes.get(0).attempt(), refusal))));
        return;
      }
    }
    long deferral = Math.min(LONGEST_DEFERRAL, Math.max(FIRST_DEFERRAL, 2 * group.deferral()));
    deferred.add(new Group(outcomes, deferral, System.nanoTime() + deferral));
  }

  private void report(Group group, Written written) {
    List<Outcome> missed = new ArrayList<>();
    for (Outcome outcome : group.outcomes()) {
      if (written.held().test(outcome.job().id())) {
        events.written(outcome);
        done(outcome);
      } else {
        missed.add(outcome);
      }
    }
    if (!missed.isEmpty()) {
      // Put back first, so that an outage during the inquiry loses none of them.
      groups.push(new Group(missed));
      inquire(missed);
      groups.remove();
    }
    if (group.kind() == Kind.RETRY || group.kind() == Kind.SNOOZE) {
      installation.wakeups().deliver(Wakeups.earliest(written.hints()));
    } else if (!written.hints().isEmpty()) {
      database.perform(session -> installation.wakeups().announce(session, written.hints()));
    }
  }

  /** The row was gone. That is our own doing if the handler committed, or a reply was lost. */
  private void inquire(List<Outcome> missed) {
    List<ClaimedJob> claims = missed.stream().map(Outcome::claim).toList();
    Set<Long> completed = database.run(s -> Settlements.endedBy(s, claims, "COMPLETED"));
    Set<Long> failed =
        completed.size() == missed.size()
            ? Set.of()
            : database.run(s -> Settlements.endedBy(s, claims, "FAILED"));
    for (Outcome outcome : missed) {
      if (completed.contains(outcome.job().id())) {
        events.completed(outcome.attempt());
      } else if (failed.contains(outcome.job().id())) {
        events.written(outcome);
      } else {
        events.claimLost(outcome.attempt());
      }
      done(outcome);
    }
  }

  private void done(Outcome outcome) {
    outcome.followUp();
    outcome.attempt().worker().settled(outcome.attempt());
  }
}
