package dev.catbird.bench;

import dev.catbird.bench.SustainedTrial.Minute;
import dev.catbird.bench.SustainedTrial.Result;
import dev.catbird.job.Storage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Whether the rate and the sizes hold while jobs are enqueued, run and removed for a long time. The
 * peer that was fastest in a short trial runs for a few minutes and is credited with its best one.
 * Catbird runs the whole time, in each chosen mode, and is credited with its average.
 */
final class Sustained implements Measure {
  private static final int MINUTE_MILLIS = Options.scaled(60_000);
  private static final int TRIAL_MILLIS = Options.scaled(6_000);
  private static final int PEER_MINUTES = 3;

  // Short, so that jobs are removed from the first minute on, yet long enough to turn partitions.
  private static final int RETENTION_MILLIS = Options.scaled(20_000);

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
    List<Storage> modes = Options.storages();
    Map<String, Series> peerRate = new LinkedHashMap<>();
    List<String> peerNotes = new ArrayList<>();
    List<SustainedTrial> peers = peers(arena);
    if (!peers.isEmpty()) {
      SustainedTrial fastest = fastest(arena, peers);
      Result result = fastest.run(arena, PEER_MINUTES, MINUTE_MILLIS);
      peerRate.put(fastest.contender().name(), Series.of(result.bestMinute()));
      peerNotes.add(
          "%s ran for %d minutes, is credited with its best, and made %s"
              .formatted(fastest, PEER_MINUTES, wal(result)));
    }
    List<Row> rows = new ArrayList<>();
    for (Storage mode : modes) {
      String title = "sustained for %d minutes, %s".formatted(minutes, StorageModes.name(mode));
      Result result = catbird(arena, mode, minutes);
      Map<String, Series> rates = new LinkedHashMap<>();
      rates.put(Row.CATBIRD, Series.of(result.rate()));
      rates.putAll(peerRate);
      List<String> notes = new ArrayList<>(peerNotes);
      notes.add(
          "Catbird with a retention of %d ms made %s, and still kept %d of %d jobs at the end"
              .formatted(RETENTION_MILLIS, wal(result), kept(arena), result.jobs()));
      rows.add(Row.comparing(title, Unit.PER_SECOND, rates, TARGET, notes));
      rows.add(lastMinute(title, result.minutes()));
      rows.add(growth(title + ", tables", result.minutes(), Minute::tableBytes));
      rows.add(growth(title + ", indexes", result.minutes(), Minute::indexBytes));
    }
    return rows;
  }

  /** A peer that has one thread may do better when another process enqueues. */
  private static SustainedTrial fastest(Arena arena, List<SustainedTrial> peers) throws Exception {
    Rounds.Calibration<SustainedTrial> brief =
        peer -> peer.run(arena, 1, TRIAL_MILLIS).bestMinute();
    SustainedTrial alone = Rounds.calibrate("the peers", Unit.PER_SECOND, peers, brief);
    SustainedTrial fed =
        new SustainedTrial(
            alone.contender(),
            alone.settings(),
            Optional.of(arena.launchAnother(alone.contender())));
    return Rounds.calibrate("the peers", Unit.PER_SECOND, List.of(fed, alone), brief);
  }

  private static Result catbird(Arena arena, Storage mode, int minutes) throws Exception {
    SustainedTrial trial =
        new SustainedTrial(
            CatbirdJobs.CONTENDER,
            Map.of(
                CatbirdJobs.RETENTION_MILLIS,
                RETENTION_MILLIS,
                CatbirdLibrary.STORAGE,
                mode.ordinal()),
            Optional.empty());
    Progress.log("warm-up: %,.0f/s", trial.run(arena, 1, TRIAL_MILLIS).rate());
    Result result = trial.run(arena, minutes, MINUTE_MILLIS);
    StorageModes.require(arena.server().schema(), mode);
    if (kept(arena) >= result.jobs()) {
      throw new IllegalStateException("Retention removed no job.");
    }
    return result;
  }

  private static long kept(Arena arena) throws SQLException {
    return arena
        .server()
        .schema()
        .count("cb_job_results, generate_series(1, coalesce(cardinality(packed), 1))");
  }

  private static String wal(Result result) {
    return Unit.BYTES.format(result.walBytesPerJob()) + " of WAL per job";
  }

  private static List<SustainedTrial> peers(Arena arena) {
    return arena.contenders().stream()
        .filter(contender -> !contender.equals(CatbirdJobs.CONTENDER))
        .flatMap(
            peer ->
                peer.drainSettings().stream()
                    .map(each -> new SustainedTrial(peer, each, Optional.empty())))
        .toList();
  }

  private static Row lastMinute(String title, List<Minute> minutes) {
    double[] rates = minutes.stream().mapToDouble(Minute::rate).toArray();
    String last = title + ", the last minute";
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
  private static Row growth(String title, List<Minute> minutes, ToDoubleFunction<Minute> size) {
    double[] sizes = minutes.stream().mapToDouble(size).toArray();
    int third = sizes.length / 3;
    String last = title + " at their peak in the last third";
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
