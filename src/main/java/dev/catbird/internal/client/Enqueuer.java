package dev.catbird.internal.client;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.JobInserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Notifications;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.wake.Wakeups;
import dev.catbird.job.Enqueued;
import dev.catbird.job.NewJob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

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
    if (rows.isEmpty()) {
      return List.of();
    }
    Wakeups wakeups = installation.wakeups();
    boolean committed = sessions.commitsAtOnce();
    OptionalLong sender =
        shouldNotify(wakeups, rows)
            ? OptionalLong.of(committed ? wakeups.sender() : Notifications.NOBODY)
            : OptionalLong.empty();
    JobInserts.Added added = JobInserts.add(sessions, rows, sender);
    if (wakeups.hasSubscribers()) {
      wakeups.deliver(hints(rows, added.now(), committed ? 0 : COMMIT_WAIT_MICROS));
    }
    return Collections.unmodifiableList(added.answers());
  }

  private static JobRow encode(Payloads payloads, NewJob<?> job) {
    return new JobRow(
        job,
        payloads.encode(job.type(), job.payload(), job.type().payloadType()),
        Payloads.encodeHeaders(job.headers()));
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

  private static Collection<Hint> hints(List<JobRow> rows, long now, long leastWait) {
    List<Hint> hints = new ArrayList<>();
    Hint previous = null;
    for (JobRow row : rows) {
      Hint hint = Hint.of(row.queue(), row.job().priority(), row.dueAt(now), now - leastWait);
      if (!hint.equals(previous)) {
        hints.add(hint);
        previous = hint;
      }
    }
    return Wakeups.earliest(hints);
  }
}
