package dev.catbird.bench;

import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Schedule;
import dev.catbird.stream.Subscription;
import dev.catbird.support.PoolMeter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.sql.DataSource;

/**
 * What a process with nothing to do asks of the server. Afterwards each queue gets a job, to show
 * that it was being served. These are counts, not times, so it runs once.
 */
final class Idle implements Measure {
  private static final int QUEUES = 200;
  private static final int SUBSCRIPTIONS_AND_SCHEDULES = 10;
  private static final int QUIETING_MILLIS = Options.scaled(5_000);
  private static final int IDLE_MILLIS = Options.scaled(30_000);
  private static final int TARGET = 5;

  @Override
  public String id() {
    return "idle";
  }

  @Override
  public boolean onlyCounts() {
    return true;
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    PoolMeter meter = new PoolMeter();
    CatbirdJobs metered =
        new CatbirdJobs() {
          @Override
          public void open(DataSource pool, String schema, Map<String, Integer> settings) {
            super.open(meter.around(pool), schema, settings);
          }

          @Override
          RuntimeBuilder runtime() {
            RuntimeBuilder runtime = super.runtime();
            for (int n = 0; n < SUBSCRIPTIONS_AND_SCHEDULES; n++) {
              runtime
                  .consume(Subscription.fromOldest("idle-" + n, "#"), messages -> {})
                  .schedule(
                      Schedule.every(
                          "idle-" + n, Duration.ofDays(3650), NO_OP.job(Payload.of(0, 0, ""))));
            }
            return runtime;
          }
        };
    try (Schema own = arena.server().newSchema("idle");
        Run run =
            new Run(
                own,
                CatbirdJobs.CONTENDER,
                new JavaDriver(metered),
                Map.of(CatbirdJobs.QUEUES, QUEUES))) {
      run.driver().startWorkers(QUEUES);
      Thread.sleep(QUIETING_MILLIS);

      int statementsBefore = meter.statements();
      int roundTripsBefore = meter.roundTrips();
      long start = System.nanoTime();
      Thread.sleep(IDLE_MILLIS);
      long end = System.nanoTime();
      int roundTrips = meter.roundTrips() - roundTripsBefore;
      int statements = meter.statements() - statementsBefore;

      run.driver().enqueueAll(QUEUES, QUEUES, Payload.SMALL_TEXT);
      run.awaitSettled();
      return List.of(
          row(
              "round trips",
              Run.perSecond(roundTrips, start, end),
              "the pool's own checks of its connections are not counted"),
          row(
              "statements",
              Run.perSecond(statements, start, end),
              "each one in a round trip counts, BEGIN, SET and COMMIT too"));
    }
  }

  private static Row row(String counted, double rate, String note) {
    return new Row(
        "idle with %d queues and %d each of subscriptions and schedules, %s"
            .formatted(QUEUES, SUBSCRIPTIONS_AND_SCHEDULES, counted),
        Map.of(Row.CATBIRD, String.format(Locale.ROOT, "%.1f/s", rate)),
        "",
        "under %d/s".formatted(TARGET),
        Row.verdict(rate < TARGET),
        List.of(note));
  }
}
