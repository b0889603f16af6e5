package dev.catbird.bench;

import dev.catbird.bench.SustainedTrial.Minute;
import dev.catbird.bench.SustainedTrial.Result;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Whether the rate and the sizes hold while jobs are enqueued, run and removed for a long time.
 * Catbird runs once, and then for as long the peer that was fastest in a short trial.
 */
final class Sustained implements Measure {
  private static final int MINUTE_MILLIS = Options.scaled(60_000);
  private static final int TRIAL_MILLIS = Options.scaled(10_000);

  // Short, so that the first minute pays for removing jobs as the last does.
  private static final int RETENTION_MILLIS = Options.scaled(5_000);

  private static final double TARGET = 2;
  private static final double TARGET_LAST_MINUTE = 0.9;
  private static final double TARGET_GROWTH = 1.1;

  @Override
  public String id() {
    return "sustained";
  }

  @Override
  public boolean runsUnasked() {
    return false;
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    int minutes = Options.minutes();
    SustainedTrial catbird =
        new SustainedTrial(
            CatbirdJobs.CONTENDER, Map.of(CatbirdJobs.RETENTION_MILLIS, RETENTION_MILLIS));
    catbird.run(arena, 1, TRIAL_MILLIS);
    Result result = catbird.run(arena, minutes, MINUTE_MILLIS);
    long kept = arena.server().schema().count("cb_job_results");
    if (kept >= result.jobs()) {
      throw new IllegalStateException("Retention removed no job.");
    }

    Map<String, Series> rates = new LinkedHashMap<>();
    rates.put(Row.CATBIRD, Series.of(result.rate()));
    List<String> notes = new ArrayList<>();
    notes.add(
        "%s, which still kept %d of %d jobs at the end".formatted(catbird, kept, result.jobs()));
    List<SustainedTrial> peers = peers(arena);
    if (!peers.isEmpty()) {
      SustainedTrial fastest =
          Rounds.calibrate(
              "the peers", Unit.PER_SECOND, peers, peer -> peer.run(arena, 1, TRIAL_MILLIS).rate());
      rates.put(
          fastest.contender().name(), Series.of(fastest.run(arena, minutes, MINUTE_MILLIS).rate()));
      notes.add(fastest.toString());
    }
    String title = "enqueueing and running for %d minutes".formatted(minutes);
    return List.of(
        Row.comparing(title, Unit.PER_SECOND, rates, TARGET, notes),
        lastMinute(result.minutes()),
        growth("tables", result.minutes(), Minute::tableBytes),
        growth("indexes", result.minutes(), Minute::indexBytes));
  }

  private static List<SustainedTrial> peers(Arena arena) {
    return arena.contenders().stream()
        .filter(contender -> !contender.equals(CatbirdJobs.CONTENDER))
        .flatMap(peer -> peer.drainSettings().stream().map(each -> new SustainedTrial(peer, each)))
        .toList();
  }

  private static Row lastMinute(List<Minute> minutes) {
    double[] rates = minutes.stream().mapToDouble(Minute::rate).toArray();
    String last = "sustained, the last minute";
    String first = "the first minute";
    Map<String, Series> results =
        Map.of(last, Series.of(rates[rates.length - 1]), first, Series.of(rates[0]));
    return Row.against(
        last,
        Unit.PER_SECOND,
        results,
        last,
        first,
        TARGET_LAST_MINUTE,
        byMinute(Unit.PER_SECOND, rates));
  }

  /** Compares peaks, since sizes rise and fall with each vacuum. The first third is for filling. */
  private static Row growth(String what, List<Minute> minutes, ToDoubleFunction<Minute> size) {
    double[] sizes = minutes.stream().mapToDouble(size).toArray();
    int third = sizes.length / 3;
    String last = "sustained, peak size of %s in the last third".formatted(what);
    String middle = "the third before";
    Map<String, Series> results =
        Map.of(
            last,
            peak(sizes, sizes.length - third, third),
            middle,
            peak(sizes, sizes.length - 2 * third, third));
    return Row.against(
        last,
        Unit.MEBIBYTES,
        results,
        last,
        middle,
        TARGET_GROWTH,
        byMinute(Unit.MEBIBYTES, sizes));
  }

  private static Series peak(double[] values, int from, int length) {
    return Series.of(Arrays.stream(values, from, from + length).max().orElseThrow());
  }

  private static List<String> byMinute(Unit unit, double[] values) {
    return List.of(
        Arrays.stream(values)
            .mapToObj(unit::format)
            .collect(Collectors.joining(", ", "by minute ", "")));
  }
}
