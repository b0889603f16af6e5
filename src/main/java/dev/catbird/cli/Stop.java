package dev.catbird.cli;

import java.util.concurrent.CountDownLatch;

/** The request, by SIGTERM or Ctrl-C, that a command which runs until stopped should end. */
final class Stop {
  private final CountDownLatch requested = new CountDownLatch(1);
  private volatile boolean expected;

  /** From now on the process waits for the command to end by itself. */
  void expect() {
    expected = true;
  }

  /** Returns whether the command will end by itself, and so is to be waited for. */
  boolean request() {
    requested.countDown();
    return expected;
  }

  boolean isRequested() {
    return requested.getCount() == 0;
  }

  /** Returns on the request, or on an interrupt, which counts as one. */
  void await() {
    try {
      requested.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
