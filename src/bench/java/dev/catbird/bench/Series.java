package dev.catbird.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The samples of one trial, round by round. A rate has one sample a round. */
final class Series {
  private final List<double[]> rounds = new ArrayList<>();

  /** One round with one sample. */
  static Series of(double sample) {
    Series series = new Series();
    series.addRound(new double[] {sample});
    return series;
  }

  int size() {
    return rounds.stream().mapToInt(samples -> samples.length).sum();
  }

  void addRound(double[] samples) {
    rounds.add(samples);
  }

  double median() {
    return percentile(50);
  }

  /** Over the samples of all rounds. */
  double percentile(int percent) {
    return percentile(rounds.stream().flatMapToDouble(Arrays::stream).toArray(), percent);
  }

  /** This series over the other, for each round, in ascending order. */
  double[] ratiosTo(Series other) {
    return IntStream.range(0, rounds.size())
        .mapToDouble(round -> median(rounds.get(round)) / median(other.rounds.get(round)))
        .sorted()
        .toArray();
  }

  /** A series that has only each round's percentile. */
  Series at(int percent) {
    Series reduced = new Series();
    rounds.forEach(samples -> reduced.addRound(new double[] {percentile(samples, percent)}));
    return reduced;
  }

  static double median(double[] values) {
    return percentile(values, 50);
  }

  private static double percentile(double[] values, int percent) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    double rank = (sorted.length - 1) * percent / 100.0;
    double below = sorted[(int) rank];
    return below + (sorted[(int) Math.ceil(rank)] - below) * (rank % 1);
  }
}
