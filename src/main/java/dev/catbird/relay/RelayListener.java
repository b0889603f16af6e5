package dev.catbird.relay;

import dev.catbird.job.RuntimeListener;
import java.time.Duration;

/** A listener that also hears of a relay's events, under the same rules. */
public interface RelayListener extends RuntimeListener {
  /** Events have left the outbox, of which {@code unrouted} were wanted by no publisher. */
  default void onTaken(int events, int unrouted) {}

  /** A publisher has delivered an event, in a call that took this long. */
  default void onPublished(String publisher, Event event, Duration took) {}

  /** A publisher has failed to deliver an event, in a call that took this long. */
  default void onPublishFailed(String publisher, Event event, Exception error, Duration took) {}

  /** An event's attempt of this number has failed, and another is to come. */
  default void onEventRetry(String publisher, int attempt) {}

  /** An event has become a dead letter. */
  default void onDeadLetter(String publisher) {}

  /** Replication has sent a {@code begin}, {@code commit}, {@code insert} or {@code other}. */
  default void onWalMessage(String type) {}
}
