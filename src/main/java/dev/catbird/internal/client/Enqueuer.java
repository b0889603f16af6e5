package dev.catbird.internal.client;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobInserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.wake.Wakeups;
import dev.catbird.job.Enqueued;
import dev.catbird.job.NewJob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** Encodes jobs, writes them and wakes workers. */
public final class Enqueuer {
  /** When to look first for a job whose transaction is still open. */
  private static final long COMMIT_WAIT_MICROS = 500;

  private Enqueuer() {}

  public static List<Enqueued> enqueue(
      Installation installation, Sessions sessions, Collection<? extends NewJob<?>> jobs) {
    // Everything is encoded first, so that a bad job is refused before anything is written.
    List<JobRow> rows = new ArrayList<>(jobs.size());
    for (NewJob<?> job : jobs) {
      rows.add(encode(installation.payloads(), Require.present("A job", job)));
    }
    return rows.isEmpty()
        ? List.of()
        : write(installation.wakeups(), sessions, rows).answers(Enqueued::new);
  }

  private static Inserts.Added write(Wakeups wakeups, Sessions sessions, List<JobRow> rows) {
    Inserts.Added added = JobInserts.add(sessions, rows, sender(wakeups, sessions, rows));
    if (wakeups.hasSubscribers()) {
      wakeups.deliver(
          hints(
              rows,
              added.now() - (sessions.commitsAtOnce() ? 0 : COMMIT_WAIT_MICROS),
              added.now()));
    }
    return added;
  }

  /** For jobs that were written at {@code now} in a transaction of ours, once it has committed. */
  public static void wake(Wakeups wakeups, List<JobRow> rows, long now) {
    wakeups.deliver(hints(rows, now, now));
  }

  public static OptionalLong sender(Wakeups wakeups, Sessions sessions, List<JobRow> rows) {
    return wakeups.senderIf(shouldNotify(wakeups, rows), sessions);
  }

  private static JobRow encode(Payloads payloads, NewJob<?> job) {
    return new JobRow(
        job,
        payloads.body(job.type(), job.payload(), job.type().payloadType(), job.headers()),
        null);
  }

  private static boolean shouldNotify(Wakeups wakeups, List<JobRow> rows) {
    boolean any = false;
    String previous = "";
    for (JobRow row : rows) {
      if (!row.queue().equals(previous)) {
        previous = row.queue();
        any |= wakeups.shouldNotify(previous);
      }
    }
    return any;
  }

  private static List<Hint> hints(List<JobRow> rows, long waitFrom, long now) {
    List<Hint.Jobs> lanes = new ArrayList<>();
    Set<String> keyed = new HashSet<>();
    Hint previous = null;
    for (JobRow row : rows) {
      Hint.Jobs hint = Hint.of(row.queue(), row.job().priority(), row.dueAt(now), waitFrom);
      if (row.key() != null) {
        keyed.add(row.queue());
      } else if (!hint.equals(previous)) {
        lanes.add(hint);
        previous = hint;
      }
    }
    List<Hint> hints = new ArrayList<>(Wakeups.earliest(lanes));
    keyed.forEach(queue -> hints.add(new Hint.Keys(queue)));
    return hints;
  }
}
