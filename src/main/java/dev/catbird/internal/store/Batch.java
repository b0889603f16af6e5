package dev.catbird.internal.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Jobs that are added to a workflow together, and may wait for each other. Workflow 0 is none. */
public record Batch(long workflow, List<Entry> entries) {
  /**
   * {@code after} has the ascending indexes of earlier entries. One that {@code replaces} a job, by
   * its id, takes that job's place in its ordering key and stays outside the workflow.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Entry(JobRow row, int[] after, boolean compensation, long replaces) {
    public Entry(JobRow row, int[] after, boolean compensation) {
      this(row, after, compensation, 0);
    }

    public boolean joinsWorkflow() {
      return replaces == 0;
    }
  }

  // Jobs in one place go by id, so a stand-in's own stand-ins move up if it has later siblings.
  // In a handler's transaction the completion comes last, and the replaced job is still live.
  private static final String TAKE_PLACES =
      """
      UPDATE cb_jobs j SET place = (
        SELECT coalesce(r.place - EXISTS (
            SELECT FROM cb_jobs WHERE queue = r.queue AND key = r.key AND NOT parked AND blocked
              AND coalesce(place, id) = r.place AND id > r.id)::int, r.id)
        FROM (SELECT id, place, queue, key FROM cb_job_results
              UNION ALL SELECT id, place, queue, key FROM cb_jobs) r
        WHERE r.id = (?::bigint[])[width_bucket(j.id, ?::bigint[])]
          AND (r.queue = j.queue AND r.key = j.key AND r.key ^@ 'o') IS TRUE)
      WHERE id = ANY (?::bigint[])""";

  /** Starts a workflow with the first entry, unless another holds the key. */
  public static Inserts.Added addGraph(
      Session session, List<Entry> entries, @Nullable String key, OptionalLong sender) {
    List<Long> ids = Inserts.nextIds(session, entries.size());
    if (key != null) {
      List<Long> first = ids.subList(0, 1);
      List<Long> holder =
          Inserts.take(
              session, "j", first, new String[] {entries.get(0).row().scope()}, new String[] {key});
      if (!holder.equals(first)) {
        return new Inserts.Added(first, holder, 0);
      }
    }
    return JobInserts.add(
        Sessions.within(session), link(List.of(new Batch(ids.get(0), entries)), ids), ids, sender);
  }

  /** Adds the batches in a transaction that is open, and answers with the database's time. */
  static long add(Sessions transaction, List<Batch> batches, Notifier notifier) {
    List<Entry> all = batches.stream().flatMap(batch -> batch.entries().stream()).toList();
    if (all.isEmpty()) {
      return 0;
    }
    List<Long> ids =
        all.stream().anyMatch(entry -> entry.after().length > 0)
            ? transaction.run(session -> Inserts.nextIds(session, all.size()))
            : List.of();
    List<JobRow> rows = link(batches, ids);
    Inserts.Added added =
        JobInserts.add(transaction, rows, ids, notifier.forJobs(transaction, rows));
    if (!all.stream().allMatch(Entry::joinsWorkflow)) {
      long[] own = Columns.longs(added.ids());
      long[] replaced = Columns.longs(all, Entry::replaces);
      transaction.perform(session -> session.execute(TAKE_PLACES, replaced, own, own));
    }
    return added.now();
  }

  private static List<JobRow> link(List<Batch> batches, List<Long> ids) {
    List<JobRow> rows = new ArrayList<>();
    for (Batch batch : batches) {
      int first = rows.size();
      for (Entry entry : batch.entries()) {
        List<Long> dependencies =
            entry.after().length == 0
                ? List.of()
                : Arrays.stream(entry.after()).mapToObj(index -> ids.get(first + index)).toList();
        JobRow.Link link = new JobRow.Link(batch.workflow(), dependencies, entry.compensation());
        boolean joins = batch.workflow() != 0 && entry.joinsWorkflow();
        rows.add(joins ? entry.row().linked(link) : entry.row());
      }
    }
    return rows;
  }
}
