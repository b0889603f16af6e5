package dev.catbird.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Catbird's rates, each beside the rate that its input should allow. */
final class Gaps {
  private static final double TARGET = 0.7;

  private record Gap(String title, double rate, String reference, double allowed) {
    double ratio() {
      return rate / allowed;
    }

    Row row() {
      Map<String, Series> results = Map.of(title, Series.of(rate), reference, Series.of(allowed));
      return Row.against(title, Unit.PER_SECOND, results, title, reference, TARGET, List.of());
    }
  }

  private final List<Gap> gaps = new ArrayList<>();

  void add(String title, double rate, String reference, double allowed) {
    Progress.log("%s: %,.0f/s of %,.0f/s", title, rate, allowed);
    gaps.add(new Gap(title, rate, reference, allowed));
  }

  void add(String input, JobRates rates, String reference, JobRates allowed) {
    add("enqueueAll, " + input, rates.enqueue(), reference, allowed.enqueue());
    add("drain, " + input, rates.drain(), reference, allowed.drain());
  }

  List<Row> worstFirst() {
    return gaps.stream().sorted(Comparator.comparingDouble(Gap::ratio)).map(Gap::row).toList();
  }
}
