package dev.catbird.internal.wake;

import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Notifications;
import dev.catbird.internal.store.Notifier;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Carries hints to this process's workers in memory, and decides when other processes get one. */
public final class Wakeups implements Notifier {
  /** A runtime in this process. */
  public interface Subscriber {
    void hint(Hint hint);

    /** Whether it would start this new job at once. */
    boolean wouldStart(JobRow job);

    /** Adds such a job, which is plain, and starts it; or does nothing and answers with null. */
    Inserts.@Nullable Added addAndStart(JobRow job);
  }

  private record Lane(String queue, int priority, boolean due) {}

  private final long sender = ThreadLocalRandom.current().nextLong(1, 1_000_000_000_000_000_000L);
  private final List<Subscriber> runtimes = new CopyOnWriteArrayList<>();

  private final Map<String, NotifyThrottle> throttles = new ConcurrentHashMap<>();
  private final NotifyThrottle workflowThrottle = new NotifyThrottle();
  private final NotifyThrottle streamThrottle = new NotifyThrottle();

  /** Marks the notifications whose hints were also delivered here, so that they can be skipped. */
  public long sender() {
    return sender;
  }

  public void subscribe(Subscriber runtime) {
    runtimes.add(runtime);
  }

  public void unsubscribe(Subscriber runtime) {
    runtimes.remove(runtime);
  }

  public boolean hasSubscribers() {
    return !runtimes.isEmpty();
  }

  /** Has a runtime here add the job and start it, if one can. Otherwise answers with null. */
  public Inserts.@Nullable Added addAndStart(JobRow job) {
    Subscriber runtime = job.isPlain() ? starterOf(job) : null;
    return runtime == null ? null : runtime.addAndStart(job);
  }

  private @Nullable Subscriber starterOf(JobRow job) {
    for (Subscriber runtime : runtimes) {
      if (runtime.wouldStart(job)) {
        return runtime;
      }
    }
    return null;
  }

  /** Counts a write to the queue, and says whether it should notify other processes. */
  private boolean shouldNotify(String queue) {
    return throttles.computeIfAbsent(queue, name -> new NotifyThrottle()).pass(System.nanoTime());
  }

  @Override
  public OptionalLong forJobs(Sessions sessions, List<JobRow> rows) {
    // A job that a handler here is free to take needs no other process.
    if (rows.size() == 1 && sessions.commitsAtOnce() && starterOf(rows.get(0)) != null) {
      return OptionalLong.empty();
    }
    boolean any = false;
    String previous = "";
    for (JobRow row : rows) {
      // A job that is due much later sends no notification, so it must not use one up.
      if (!row.queue().equals(previous) && row.job().delay().toSeconds() == 0) {
        previous = row.queue();
        any |= shouldNotify(previous);
      }
    }
    return senderIf(any, sessions);
  }

  public OptionalLong forWorkflows(Sessions sessions) {
    return senderIf(workflowThrottle.pass(System.nanoTime()), sessions);
  }

  @Override
  public OptionalLong forStream(Sessions sessions) {
    return senderIf(streamThrottle.pass(System.nanoTime()), sessions);
  }

  /**
   * An open transaction's hint comes back to this process too, since only it knows of the commit.
   */
  private OptionalLong senderIf(boolean notify, Sessions sessions) {
    return notify
        ? OptionalLong.of(sessions.commitsAtOnce() ? sender : Notifications.NOBODY)
        : OptionalLong.empty();
  }

  public void deliver(Collection<? extends Hint> hints) {
    for (Subscriber runtime : runtimes) {
      hints.forEach(runtime::hint);
    }
  }

  /** As {@link #announce}, for what happens often: other processes are told only now and then. */
  public void announceThrottled(Session session, Collection<Hint.Jobs> hints) {
    if (hints.stream().map(Hint.Jobs::queue).distinct().filter(this::shouldNotify).count() > 0) {
      announce(session, hints);
    } else {
      deliver(hints);
    }
  }

  /** Tells every process of jobs that have been committed. */
  public void announce(Session session, Collection<Hint.Jobs> hints) {
    if (!hints.isEmpty()) {
      Collection<Hint.Jobs> earliest = earliest(hints);
      deliver(earliest);
      Notifications.send(session, sender, earliest);
    }
  }

  /** Of each lane's hints, the first that is due and the first that is not: they cover the rest. */
  public static Collection<Hint.Jobs> earliest(Collection<Hint.Jobs> hints) {
    if (hints.size() == 1) {
      return hints;
    }
    Map<Lane, Hint.Jobs> earliest = new HashMap<>();
    for (Hint.Jobs hint : hints) {
      earliest.merge(
          new Lane(hint.queue(), hint.from().priority(), hint.waitMicros() == 0),
          hint,
          (a, b) -> a.from().compareTo(b.from()) <= 0 ? a : b);
    }
    return earliest.values();
  }
}
