package dev.catbird.internal.schedule;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.client.Enqueuer;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobInserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Schedules;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.SqlErrors;
import dev.catbird.job.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * A runtime's part in schedules: it enqueues each tick's job in the transaction that advances it.
 */
public final class Ticker implements Part {
  /** The scout tells of a tick that comes sooner than was known. */
  private static final Duration LONGEST_REST = Duration.ofHours(1);

  private static final long CONTENDED = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int BATCH = 200;

  private final Installation installation;
  private final Database database;
  private final Supervisor supervisor;
  private final List<Schedule> declared;
  private final List<String> names;
  private final Loop loop;
  private final Map<String, Instant> setAside = new HashMap<>();
  private int batch = BATCH;

  private record Ticked(List<JobRow> jobs, long now) {}

  public Ticker(Installation installation, List<Schedule> declared, Supervisor supervisor) {
    this.installation = installation;
    this.database =
        installation.database().impatient(Duration.ofSeconds(30), Duration.ofMillis(20));
    this.supervisor = supervisor;
    this.declared = declared;
    this.names = declared.stream().map(Schedule::name).toList();
    this.loop = supervisor.loop("ticker", this::step);
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  @Override
  public void declare() {

    if (!declared.isEmpty()) {
      new ScheduleAdmin(installation, installation.database()).save(declared, true);
    }
  }

  @Override
  public void hint(Hint hint) {
    if (hint == Hint.Other.SCHEDULES) {
      loop.wake();
    }
  }

  @Override
  public boolean turn() {
    return step() == 0;
  }

  @Override
  public Optional<Duration> untilDue() {
    Schedules.Clock clock = database.run(session -> Schedules.clock(session, scope()));
    return Optional.ofNullable(clock.next()).map(next -> Duration.between(clock.now(), next));
  }

  @Override
  public void stopTaking() {
    loop.stop();
  }

  private long step() {
    Schedules.Clock clock = database.run(session -> Schedules.clock(session, scope()));
    setAside.values().removeIf(until -> until.isBefore(clock.now()));
    Duration rest =
        clock.next() == null ? LONGEST_REST : Duration.between(clock.now(), clock.next());
    if (rest.compareTo(Duration.ZERO) > 0) {
      batch = BATCH;
      return Collections.min(List.of(rest, LONGEST_REST)).toNanos();
    }
    List<Schedules.Row> rows = new ArrayList<>();
    Ticked ticked;
    try {
      ticked =
          database.atomically(
              session -> {
                rows.addAll(Schedules.lockDue(session, scope(), clock.now(), batch));
                return tick(session, rows, clock.now());
              });
    } catch (DatabaseException e) {
      if (!SqlErrors.isContention(e)) {
        throw e;
      }
      // An open transaction has some job's unique key. Going one at a time finds out whose.
      if (rows.size() == 1) {
        setAside.put(rows.get(0).name(), clock.now().plusSeconds(1));
      }
      batch = 1;
      return rows.isEmpty() ? CONTENDED : 0;
    }
    Enqueuer.wake(installation.wakeups(), database, ticked.jobs(), ticked.now());
    return rows.isEmpty() ? CONTENDED : 0;
  }

  private Schedules.Scope scope() {
    return new Schedules.Scope(names, List.copyOf(setAside.keySet()));
  }

  private Ticked tick(Session session, List<Schedules.Row> rows, Instant now) {
    List<JobRow> jobs = new ArrayList<>();

    List<Instant> nextTicks = new ArrayList<>();
    List<Integer> lastJobs = new ArrayList<>();
    for (Schedules.Row row : rows) {
      int before = jobs.size();
      nextTicks.add(addJobs(row, now, jobs));
      lastJobs.add(jobs.size() > before ? jobs.size() - 1 : -1);
    }
    Inserts.Added added =
        jobs.isEmpty()
            ? new Inserts.Added(List.of(), List.of(), 0)
            : JobInserts.add(
                Sessions.within(session),
                jobs,
                List.of(),
                installation.wakeups().forJobs(database, jobs));
    Schedules.advance(
        session,
        IntStream.range(0, rows.size())
            .mapToObj(
                i ->
                    new Schedules.Advance(
                        rows.get(i).name(),
                        nextTicks.get(i),
                        lastJobs.get(i) < 0 ? 0 : added.holders().get(lastJobs.get(i))))
            .toList());
    return new Ticked(jobs, added.now());
  }

  /** Answers with the schedule's next tick. */
  private Instant addJobs(Schedules.Row row, Instant now, List<JobRow> jobs) {
    try {
      StoredSchedule schedule = new StoredSchedule(row);
      StoredSchedule.Due due = schedule.due(now);
      jobs.addAll(due.ticks().stream().map(schedule::job).toList());
      return due.next();
    } catch (RuntimeException e) {
      // Such as a time zone that this JVM does not know. It is left to runtimes that can read it.
      supervisor.report("schedule " + row.name(), e);
      setAside.put(row.name(), now.plusSeconds(60));
      return row.nextAt();
    }
  }
}
