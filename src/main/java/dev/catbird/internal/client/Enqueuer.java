package dev.catbird.internal.client;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Batch;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.BulkInserts;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobInserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Notifications;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.wake.Wakeups;
import dev.catbird.job.Enqueued;
import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.NewJob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntFunction;

/** Encodes jobs, writes them and wakes workers. */
public final class Enqueuer {
  /** When to look first for a job whose transaction is still open. */
  private static final long COMMIT_WAIT_MICROS = 500;

  private Enqueuer() {}

  public static List<Enqueued> enqueue(
      Installation installation, Sessions sessions, Collection<? extends NewJob<?>> jobs) {
    jobs.forEach(job -> Require.present("A job", job));
    List<NewJob<?>> all = List.copyOf(jobs);
    return all.isEmpty()
        ? List.of()
        : installation
            .payloads()
            .interceptor()
            .enqueue(all, () -> write(installation, sessions, all));
  }

  private static List<Enqueued> write(
      Installation installation, Sessions sessions, List<NewJob<?>> jobs) {
    List<JobRow> rows = new ArrayList<>(jobs.size());
    for (NewJob<?> job : jobs) {
      rows.add(new JobRow(job, null, null));
    }
    Wakeups wakeups = installation.wakeups();
    Payloads payloads = installation.payloads();
    CommonHeaders common = payloads.commonHeaders();
    Inserts.Added added;
    if (BulkInserts.suitsJobs(rows)) {
      OptionalLong sender = wakeups.forJobs(sessions, rows);
      IntFunction<Body> bodies =
          Payloads.bodies(sessions, rows.size(), i -> payloads.body(jobs.get(i), common));
      added =
          sessions.atomically(
              session -> {
                Inserts.Added copied = BulkInserts.addJobs(session, rows, bodies);
                sender.ifPresent(
                    id -> Notifications.send(session, id, lanes(rows, copied.now(), copied.now())));
                return copied;
              });
    } else {
      // Everything is encoded first, so that a bad job is refused before anything is written.
      rows.replaceAll(row -> payloads.row(row.job(), common));
      added = rows.size() == 1 && sessions.isPool() ? wakeups.addAndStart(rows.get(0)) : null;
      if (added != null) {
        return added.answers(Enqueued::new);
      }
      added = JobInserts.add(sessions, rows, List.of(), wakeups.forJobs(sessions, rows));
    }
    wake(wakeups, sessions, rows, added.now());
    return added.answers(Enqueued::new);
  }

  public static EnqueuedGraph enqueue(
      Installation installation, Sessions sessions, JobGraph graph) {
    List<NewJob<?>> jobs = graph.nodes().stream().<NewJob<?>>map(JobGraph.Node::job).toList();
    List<Enqueued> answers =
        installation
            .payloads()
            .interceptor()
            .enqueue(jobs, () -> write(installation, sessions, graph));
    Enqueued first = answers.get(0);
    Map<String, Long> ids = new LinkedHashMap<>();
    for (int i = 0; i < jobs.size() && !first.duplicate(); i++) {
      ids.put(graph.nodes().get(i).name(), answers.get(i).id());
    }
    return new EnqueuedGraph(first.id(), ids, first.duplicate());
  }

  /** Of a duplicate graph only the first job is known, and it answers for all. */
  private static List<Enqueued> write(
      Installation installation, Sessions sessions, JobGraph graph) {
    CommonHeaders common = installation.payloads().commonHeaders();
    Map<String, Integer> indexes = new LinkedHashMap<>();
    List<Batch.Entry> entries = new ArrayList<>();
    for (JobGraph.Node node : graph.nodes()) {
      int[] after = node.after().stream().mapToInt(indexes::get).sorted().toArray();
      entries.add(new Batch.Entry(installation.payloads().row(node.job(), common), after, false));
      indexes.put(node.name(), indexes.size());
    }
    List<JobRow> rows = entries.stream().map(Batch.Entry::row).toList();
    OptionalLong sender = installation.wakeups().forJobs(sessions, rows);
    Inserts.Added added =
        sessions.atomically(
            session ->
                Batch.addGraph(session, entries, graph.deduplicationKey().orElse(null), sender));
    List<Enqueued> answers = added.answers(Enqueued::new);
    if (answers.get(0).duplicate()) {
      return Collections.nCopies(rows.size(), answers.get(0));
    }
    wake(installation.wakeups(), sessions, rows, added.now());
    return answers;
  }

  /**
   * Tells this process's workers of jobs that were written at {@code now} through these sessions.
   */
  public static void wake(Wakeups wakeups, Sessions sessions, List<JobRow> rows, long now) {
    if (!wakeups.hasSubscribers()) {
      return;
    }
    wakeups.deliver(lanes(rows, now, now - (sessions.commitsAtOnce() ? 0 : COMMIT_WAIT_MICROS)));
    Set<Hint> keyed = new HashSet<>();
    for (JobRow row : rows) {
      if (row.key() != null) {
        keyed.add(new Hint.Keys(row.queue()));
      }
    }
    wakeups.deliver(keyed);
  }

  private static Collection<Hint.Jobs> lanes(List<JobRow> rows, long now, long waitFrom) {
    List<Hint.Jobs> lanes = new ArrayList<>();
    Hint previous = null;
    for (JobRow row : rows) {
      Hint.Jobs hint = Hint.of(row.queue(), row.job().priority(), row.dueAt(now), waitFrom);
      if (!hint.equals(previous) && row.key() == null && !row.waits()) {
        lanes.add(hint);
        previous = hint;
      }
    }
    return Wakeups.earliest(lanes);
  }
}
