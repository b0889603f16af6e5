package dev.catbird.internal.store;

import java.util.function.Consumer;
import java.util.function.Function;

/** Where statements run: on the pool, or on a connection that the user passed in. */
public interface Sessions {
  /** Runs work whose statements need not commit together. */
  <T> T run(Function<Session, T> work);

  /** As {@link #run}, for work without a result. */
  default void perform(Consumer<Session> work) {
    run(withoutResult(work));
  }

  /** Runs work whose statements commit together or not at all. */
  <T> T atomically(Function<Session, T> work);

  /** Whether work has been committed by the time that it returns. */
  boolean commitsAtOnce();

  /** Whether work runs on Catbird's own connections, so that the caller holds none. */
  default boolean isPool() {
    return false;
  }

  static Function<Session, Boolean> withoutResult(Consumer<Session> work) {
    return session -> {
      work.accept(session);
      return true;
    };
  }

  /** A transaction of ours that is open already, for code that could also begin its own. */
  static Sessions within(Session session) {
    return new Sessions() {
      @Override
      public <T> T run(Function<Session, T> work) {
        return work.apply(session);
      }

      @Override
      public <T> T atomically(Function<Session, T> work) {
        return work.apply(session);
      }

      @Override
      public boolean commitsAtOnce() {
        return false;
      }
    };
  }
}
