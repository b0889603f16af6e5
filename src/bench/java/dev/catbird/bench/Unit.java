package dev.catbird.bench;

import java.util.Comparator;
import java.util.Locale;

/** What a sample is, and so whether more of it is better. */
enum Unit {
  PER_SECOND(Comparator.reverseOrder(), "at least"),
  MICROSECONDS(Comparator.naturalOrder(), "at most"),
  BYTES(Comparator.naturalOrder(), "at most"),
  /** Samples are in bytes. */
  MEBIBYTES(Comparator.naturalOrder(), "at most");

  private final Comparator<Double> bestFirst;
  private final String bound;

  Unit(Comparator<Double> bestFirst, String bound) {
    this.bestFirst = bestFirst;
    this.bound = bound;
  }

  Comparator<Double> bestFirst() {
    return bestFirst;
  }

  String describeTarget(double ratio) {
    return String.format(Locale.ROOT, "%s %.2f", bound, ratio);
  }

  String format(double value) {
    return switch (this) {
      case PER_SECOND -> String.format(Locale.ROOT, value < 10 ? "%.2f/s" : "%,.0f/s", value);
      case MICROSECONDS -> String.format(Locale.ROOT, "%.2f ms", value / 1000);
      case MEBIBYTES -> String.format(Locale.ROOT, "%,.0f MiB", value / (1 << 20));
      case BYTES -> String.format(Locale.ROOT, "%,.0f bytes", value);
    };
  }

  String format(Series series) {
    String median = format(series.median());
    boolean spread = this == MICROSECONDS && series.size() > 1;
    return spread ? "%s, p99 %s".formatted(median, format(series.percentile(99))) : median;
  }
}
