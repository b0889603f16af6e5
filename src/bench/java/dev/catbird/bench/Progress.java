package dev.catbird.bench;

import java.lang.management.ManagementFactory;
import java.util.Locale;

/** What is going on, on standard error, so that standard output holds only the table. */
final class Progress {
  private Progress() {}

  static void log(String format, Object... arguments) {
    long seconds = ManagementFactory.getRuntimeMXBean().getUptime() / 1000;
    String message = String.format(Locale.ROOT, format, arguments);
    System.err.printf("[%d:%02d] %s%n", seconds / 60, seconds % 60, message);
  }
}
