package dev.catbird.internal.worker;

import dev.catbird.internal.store.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Publishes that jobs have started, before their handlers run. Those that start during one write
 * share the next, which the first of them makes: so a lone job waits for no other thread.
 */
final class StartEvents {
  /** A write holds up the next, and so must not hang. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private record Group(List<Attempt<?>> jobs, CompletableFuture<Void> written) {
    Group() {
      this(new ArrayList<>(), new CompletableFuture<>());
    }
  }

  private final ReentrantLock writing = new ReentrantLock();
  private Group gathering = new Group();

  /** Returns once the events are committed, or throws a {@code CompletionException}. */
  void publish(List<Attempt<?>> jobs) {
    Group group;
    boolean first;
    synchronized (this) {
      group = gathering;
      first = group.jobs().isEmpty();
      group.jobs().addAll(jobs);
    }
    if (first) {
      write(group);
    }
    group.written().join();
  }

  private void write(Group group) {
    writing.lock();
    try {
      synchronized (this) {
        gathering = new Group();
      }
      Database database = group.jobs().get(0).installation.database().impatient(PATIENCE);
      JobEvents.publishStarts(database, group.jobs());
      group.written().complete(null);
    } catch (RuntimeException | Error e) {
      group.written().completeExceptionally(e);
    } finally {
      writing.unlock();
    }
  }
}
