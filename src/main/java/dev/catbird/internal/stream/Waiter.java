package dev.catbird.internal.stream;

import dev.catbird.internal.client.Sequencer;
import dev.catbird.stream.internal.Patterns;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One wait for a matching message after a position. It holds no connection. */
final class Waiter implements Sequencer.Follower {
  /** No listener may be running here, so other processes' messages are found by polling. */
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(100);

  private final Patterns patterns;
  private final CountDownLatch arrived = new CountDownLatch(1);
  private volatile long position;

  Waiter(long position, Patterns patterns) {
    this.position = position;
    this.patterns = patterns;
  }

  /** Up to where nothing has matched. */
  long position() {
    return position;
  }

  /** Whether there may be something to read. */
  boolean hasArrived() {
    return arrived.getCount() == 0;
  }

  void await(Sequencer sequencer, long nanos) throws InterruptedException {
    sequencer.follow(this);
    try {
      arrived.await(nanos, TimeUnit.NANOSECONDS);
    } finally {
      sequencer.unfollow(this);
    }
  }

  @Override
  public void passed(long previous, long last, @Nullable Set<String> topics) {
    if (last <= position || hasArrived()) {
      return;
    }
    if (topics != null && position >= previous && topics.stream().noneMatch(patterns::matches)) {
      position = last;
    } else {
      arrived.countDown();
    }
  }

  @Override
  public long patience() {
    return PATIENCE;
  }
}
