package dev.catbird;

import dev.catbird.internal.client.Lifetime;
import java.util.ArrayList;
import java.util.List;

/** The runtimes that one {@link Catbird} has started and will close. */
final class Runtimes {
  private final List<CatbirdRuntime> running = new ArrayList<>();

  /** It ends before the installation's, so that handlers can still wait during their grace. */
  private final Lifetime lifetime = new Lifetime();

  void requireOpen() {
    lifetime.requireOpen();
  }

  /** Says whether the runtime was taken, which it is not once this has been closed. */
  synchronized boolean add(CatbirdRuntime runtime) {
    return !lifetime.isOver() && running.add(runtime);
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
      lifetime.end();
      all = List.copyOf(running);
    }
    // All are told first, so that their grace periods run together.
    all.forEach(CatbirdRuntime::beginShutdown);
    all.forEach(CatbirdRuntime::close);
  }
}
