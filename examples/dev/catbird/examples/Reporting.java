package dev.catbird.examples;

import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A nightly schedule, run at once by hand, starts a graph that adds up the regions' sales. */
public final class Reporting {
  static final Queue REPORTS = Queue.named("reports");
  static final JobType<Void> NIGHTLY = REPORTS.jobType("nightly");
  static final JobType<String> COUNT = REPORTS.jobType("count", String.class);
  static final JobType<Void> TOTAL = REPORTS.jobType("total");
  static final Output<Integer> SALES = COUNT.output(Integer.class);

  private static final Map<String, Integer> SOLD = Map.of("north", 1500, "south", 500);

  private Reporting() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      CompletableFuture<Long> report = new CompletableFuture<>();

      ZoneId zone = ZoneId.of("Europe/Brussels");
      Schedule nightly = Schedule.cron("nightly", "30 2 * * *", zone, NIGHTLY.job());
      catbird
          .runtime()
          .schedule(nightly)
          .handle(NIGHTLY, job -> report.complete(startReport(catbird, job.tick().orElseThrow())))
          .handle(COUNT, job -> job.setOutput(SALES, SOLD.getOrDefault(job.payload(), 0)))
          .handle(TOTAL, Reporting::total)
          .start();
      Instant tick = nightly.nextAfter(Instant.parse("2030-01-01T12:00:00Z"));
      System.out.println("nightly ticks at " + tick.atZone(zone).toLocalTime());

      catbird.pauseSchedule("nightly");
      catbird.runScheduleNow("nightly");
      catbird.awaitWorkflow(report.join(), ofMinutes(1));
      System.out.println("paused: " + paused(catbird));
    }
  }

  private static long startReport(Catbird catbird, Instant tick) {
    JobGraph graph =
        JobGraph.builder()
            .add("total", TOTAL.job(), "north", "south")
            .add("north", COUNT.job("north"))
            .add("south", COUNT.job("south"))
            .build();
    return catbird.enqueueGraph(graph.withDeduplicationKey("sales:" + tick)).id();
  }

  private static void total(Job<Void> job) {
    System.out.println("total " + job.dependencyOutputs(SALES).stream().mapToInt(n -> n).sum());
  }

  private static List<String> paused(Catbird catbird) {
    return catbird.schedules().stream()
        .filter(ScheduleStatus::isPaused)
        .map(ScheduleStatus::name)
        .toList();
  }
}
