package dev.catbird.internal.store;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a handler has added to its job, to be written with its completion or failure. */
public final class Effects {
  /** Never added to. */
  public static final Effects NONE = new Effects(0);

  private final Batch jobs;
  private final List<MessageRow> messages = new ArrayList<>();
  private byte @Nullable [] output;
  private long dropped;
  private volatile long writtenAt;

  public Effects(long workflow) {
    this.jobs = new Batch(workflow, new ArrayList<>());
  }

  public List<Batch.Entry> jobs() {
    return jobs.entries();
  }

  public List<MessageRow> messages() {
    return messages;
  }

  public void setOutput(byte[] json) {
    output = json;
  }

  public byte @Nullable [] output() {
    return output;
  }

  /** Has the completed job removed. */
  public void drop(long job) {
    dropped = job;
  }

  /** A copy, to add to what is written without adding to what the handler did. */
  public Effects copy() {
    Effects copy = new Effects(jobs.workflow());
    copy.jobs().addAll(jobs());
    copy.messages.addAll(messages);
    copy.output = output;
    return copy;
  }

  /** The database's time when the jobs were written. */
  public long writtenAt() {
    return writtenAt;
  }

  /** Whether the job that completes with these is, or becomes, part of a workflow. */
  public boolean addsToWorkflow() {
    return !jobs().isEmpty() && jobs().stream().anyMatch(Batch.Entry::joinsWorkflow);
  }

  /** Whether there is more to write than the completion's own statement takes. */
  boolean addsRows() {
    return dropped != 0 || !messages.isEmpty() || !jobs().isEmpty();
  }

  /** Writes the jobs and messages, in the transaction that completes the jobs which added them. */
  public static void write(Sessions transaction, List<Effects> all, Notifier notifier) {
    List<Effects> adding = all.stream().filter(Effects::addsRows).toList();
    if (adding.isEmpty()) {
      return;
    }
    long now =
        Batch.add(transaction, adding.stream().map(effects -> effects.jobs).toList(), notifier);
    adding.forEach(effects -> effects.writtenAt = now);
    long[] dropped =
        adding.stream().mapToLong(effects -> effects.dropped).filter(id -> id != 0).toArray();
    if (dropped.length > 0) {
      transaction.perform(session -> Timers.drop(session, dropped));
    }
    List<MessageRow> messages =
        adding.stream().flatMap(effects -> effects.messages.stream()).toList();
    if (!messages.isEmpty()) {
      MessageInserts.add(transaction, messages, notifier.forStream(transaction));
    }
  }
}
