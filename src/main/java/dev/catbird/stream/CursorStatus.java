package dev.catbird.stream;

import java.util.List;
import java.util.Optional;

/**
 * A cursor or subscription as it stood at one moment. Catbird implements this interface, and may
 * add to it.
 */
public interface CursorStatus {
  String name();

  /** The last position that was acknowledged. */
  long position();

  /** How many messages lie after the position, whether they match or not. */
  long lag();

  /** Whether a runtime has subscribed under this name, so that it holds retention back. */
  boolean isSubscription();

  /** A subscription's patterns; empty for a plain cursor. */
  List<String> patterns();

  /** The process that holds the subscription now. */
  Optional<String> holder();

  /** How often in a row the consumer has failed. */
  int failures();

  /** The last of those failures, with its stack trace. */
  Optional<String> error();

  /**
   * For {@code consumeByKey}: the first 100 jobs whose messages ran out of attempts. {@code
   * retryJob} tries one again, and {@code cancelJob} skips it.
   */
  List<Long> failedJobs();
}
