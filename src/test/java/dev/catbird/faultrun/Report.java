package dev.catbird.faultrun;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A run's figures, as Markdown tables. */
final class Report {
  private final StringBuilder text = new StringBuilder();

  private Report() {}

  static String of(FaultRun run, Checker.Verdict verdict) {
    Report report = new Report();
    report.faults(run.recoveries());
    report.work(verdict.counts(), run.retried());
    report.line("");
    verdict.objections().forEach((property, rows) -> report.line("BROKEN: %s %s", property, rows));
    report.line(
        "%d of %d properties held.",
        Property.values().length - verdict.objections().size(), Property.values().length);
    return report.text.toString();
  }

  private void faults(List<Recoveries.Recovery> all) {
    line("| Fault | Count | Recovery alone: median, worst | Among other faults: median, worst |");
    line("| --- | --: | --: | --: |");
    for (Fault fault : Fault.values()) {
      faultRow(fault.label(), all.stream().filter(one -> one.fault() == fault).toList());
    }
    faultRow("all", all);
    all.stream()
        .max(Comparator.comparing(Recoveries.Recovery::took))
        .ifPresent(slowest -> line("%nThe slowest waited mostly for %s.", slowest.heldBy()));
  }

  private void faultRow(String label, List<Recoveries.Recovery> some) {
    line(
        "| %s | %,d | %s | %s |",
        label,
        some.size(),
        times(some.stream().filter(Recoveries.Recovery::alone)),
        times(some.stream().filter(one -> !one.alone())));
  }

  private static String times(Stream<Recoveries.Recovery> some) {
    List<Duration> times = some.map(Recoveries.Recovery::took).sorted().toList();
    return times.isEmpty()
        ? ""
        : String.format(
            Locale.ROOT,
            "%.1f s, %.1f s",
            times.get((times.size() - 1) / 2).plus(times.get(times.size() / 2)).toMillis() / 2000.0,
            times.get(times.size() - 1).toMillis() / 1000.0);
  }

  private void work(Map<String, Long> counts, long retried) {
    Predicate<String> isSent = trace -> trace.matches("(job|stream|outbox):.*");
    List<String> sent = counts.keySet().stream().filter(isSent).toList();
    line("%n| Jobs, messages and outbox rows | Count |%n| --- | --: |");
    sent.forEach(trace -> line("| %s | %,d |", trace, counts.get(trace)));
    line("| all | %,d |", sent.stream().mapToLong(counts::get).sum());
    line("%n| Also checked | Count |%n| --- | --: |");
    counts.keySet().stream()
        .filter(isSent.negate())
        .forEach(trace -> line("| %s | %,d |", trace, counts.get(trace)));
    line("| failed jobs that were retried | %,d |", retried);
  }

  private void line(String format, Object... arguments) {
    text.append(String.format(Locale.ROOT, format + "%n", arguments));
  }
}
