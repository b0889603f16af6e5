package dev.catbird.examples;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CountDownLatch;

/** Draws how far a count has come. */
final class ProgressBar {
  private static final int WIDTH = 40;

  private ProgressBar() {}

  /** Returns when {@code left}, which started at {@code total}, has reached zero. */
  static void follow(CountDownLatch left, long total) throws InterruptedException {
    while (!left.await(50, MILLISECONDS)) {
      // Only a terminal draws over a line; a file would keep every frame.
      if (System.console() != null) {
        System.out.print(frame(total - left.getCount(), total) + "\r");
        System.out.flush();
      }
    }
    System.out.println(frame(total, total));
  }

  private static String frame(long done, long total) {
    int filled = (int) (WIDTH * done / total);
    return "   [%s%s] %,d of %,d"
        .formatted("#".repeat(filled), ".".repeat(WIDTH - filled), done, total);
  }
}
