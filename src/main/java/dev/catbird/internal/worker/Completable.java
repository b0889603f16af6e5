package dev.catbird.internal.worker;

import dev.catbird.internal.store.Sessions;

/** A job that its handler may complete in a transaction of its own. */
public interface Completable {
  void complete(Sessions transaction);
}
