package dev.catbird.bench;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A line of the table.
 *
 * @param cells the results, by the name of their column
 * @param medians the numbers behind the cells, where contenders are compared
 * @param notes how they were obtained, where that differs between columns
 */
record Row(
    String measure,
    Map<String, String> cells,
    String ratio,
    String target,
    String verdict,
    List<String> notes,
    Map<String, Double> medians) {
  static final String CATBIRD = CatbirdJobs.CONTENDER.name();
  static final String REFERENCE = "Reference";

  Row(
      String measure,
      Map<String, String> cells,
      String ratio,
      String target,
      String verdict,
      List<String> notes) {
    this(measure, cells, ratio, target, verdict, notes, Map.of());
  }

  /** Catbird's series against the best of the others, by the median of the rounds' ratios. */
  static Row comparing(
      String measure, Unit unit, Map<String, Series> results, double target, List<String> notes) {
    Map<String, String> cells = new LinkedHashMap<>();
    results.forEach((name, series) -> cells.put(name, unit.format(series)));
    Map<String, Double> medians = new LinkedHashMap<>();
    results.forEach((name, series) -> medians.put(name, series.median()));
    Optional<String> best =
        results.keySet().stream()
            .filter(name -> !name.equals(CATBIRD))
            .min(Comparator.comparing(name -> results.get(name).median(), unit.bestFirst()));
    if (best.isEmpty()) {
      return new Row(measure, cells, "", unit.describeTarget(target), "no peer", notes, medians);
    }
    Row row = against(measure, unit, results, CATBIRD, best.get(), target, notes);
    return new Row(measure, cells, row.ratio, row.target, row.verdict, notes, medians);
  }

  /**
   * One of Catbird's trials against another trial, which is no peer and has no column of its own.
   */
  static Row against(
      String measure,
      Unit unit,
      Map<String, Series> results,
      String trial,
      String reference,
      double target,
      List<String> notes) {
    Map<String, String> cells = new LinkedHashMap<>();
    cells.put(CATBIRD, unit.format(results.get(trial)));
    cells.put(REFERENCE, unit.format(results.get(reference)));
    double[] ratios = results.get(trial).ratiosTo(results.get(reference));
    double median = Series.median(ratios);
    String ratio =
        String.format(
            Locale.ROOT,
            "%.2f (%.2f to %.2f) of %s",
            median,
            ratios[0],
            ratios[ratios.length - 1],
            reference);
    boolean met = unit.bestFirst().compare(median, target) <= 0;
    return new Row(measure, cells, ratio, unit.describeTarget(target), verdict(met), notes);
  }

  static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  /** A contender's settings as a note. */
  static String note(Contender contender, Map<String, Integer> settings) {
    String listed =
        new TreeMap<>(settings)
            .entrySet().stream()
                .map(setting -> setting.getKey() + " " + setting.getValue())
                .collect(Collectors.joining(", "));
    return contender.name() + " with " + (settings.isEmpty() ? "its defaults" : listed);
  }
}
