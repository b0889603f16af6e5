package dev.catbird;

import java.util.ArrayList;
import java.util.List;

/** The runtimes that one {@link Catbird} has started and will close. */
final class Runtimes {
  private final List<CatbirdRuntime> running = new ArrayList<>();
  private boolean closed;

  synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This Catbird has been closed.");
    }
  }

  /** Says whether the runtime was taken, which it is not once this has been closed. */
  synchronized boolean add(CatbirdRuntime runtime) {
    return !closed && running.add(runtime);
  }

  synchronized void remove(CatbirdRuntime runtime) {
    running.remove(runtime);
  }

  synchronized List<CatbirdRuntime> all() {
    return List.copyOf(running);
  }

  void close() {
    List<CatbirdRuntime> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(running);
    }
    // All are told first, so that their grace periods run together.
    all.forEach(CatbirdRuntime::beginShutdown);
    all.forEach(CatbirdRuntime::close);
  }
}
