package dev.catbird.internal.schedule;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.store.JobInserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Notifications;
import dev.catbird.internal.store.Schedules;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.StoredJob;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiFunction;

/** What callers do to schedules, on the pool or in their transaction. */
public record ScheduleAdmin(Installation installation, Sessions sessions) {
  public void save(List<Schedule> schedules, boolean declared) {
    List<Schedules.Encoded> encoded =
        schedules.stream()
            .map(
                s ->
                    new Schedules.Encoded(
                        s,
                        Payloads.encodeOwn(StoredJob.of(s.job())),
                        installation.payloads().body(s.job())))
            .toList();
    sessions.perform(session -> Schedules.save(session, encoded, declared));
  }

  public List<ScheduleStatus> list() {
    return sessions.run(Schedules::all).stream().<ScheduleStatus>map(StoredSchedule::new).toList();
  }

  /** Says whether that was a change. */
  public boolean setPaused(String name, boolean paused) {
    return locked(
        name,
        (session, stored) -> {
          if (stored.isPaused() == paused) {
            return false;
          }
          Schedules.setPaused(session, name, paused);
          // The ticks of a pause were not missed: they were not wanted.
          Instant next = stored.schedule().nextAfter(Schedules.now(session));
          Schedules.advance(session, List.of(new Schedules.Advance(name, next, 0)));
          return true;
        });
  }

  public Enqueued runNow(String name) {
    return locked(
        name,
        (session, stored) -> {
          List<JobRow> job = List.of(stored.job(Schedules.now(session)));
          Enqueued added =
              JobInserts.add(
                      Sessions.within(session),
                      job,
                      List.of(),
                      OptionalLong.of(Notifications.NOBODY))
                  .answers(Enqueued::new)
                  .get(0);
          // A run that ticks are being skipped for stays the one that counts.
          if (!stored.isBusy()) {
            Schedules.advance(
                session, List.of(new Schedules.Advance(name, stored.nextAt(), added.id())));
          }
          return added;
        });
  }

  public boolean delete(String name) {
    requireName(name);
    return sessions.run(session -> Schedules.delete(session, name));
  }

  private <T> T locked(String name, BiFunction<Session, StoredSchedule, T> work) {
    requireName(name);
    return sessions.atomically(
        session -> work.apply(session, new StoredSchedule(Schedules.lock(session, name))));
  }

  private static void requireName(String name) {
    Require.name("A schedule's name", name);
  }
}
