package dev.catbird.bench;

import dev.catbird.bench.Contender.Wakeups;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The time from just before a publish call to the consumer, beside that of a job, when idle. */
final class StreamLatency implements Measure {
  private static final double TARGET = 2;
  private static final String MESSAGE = "publish to consumer";
  private static final String JOB = "enqueue to start";

  @Override
  public String id() {
    return "stream-latency";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return List.of(
        row(arena, MESSAGE + ", same process", Wakeups.SAME_PROCESS),
        row(arena, MESSAGE + ", other process", Wakeups.ANY_PROCESS));
  }

  private static Row row(Arena arena, String title, Wakeups needed) throws Exception {
    Progress.log("%s", title);
    LatencyTrial message = LatencyTrial.of(arena, CatbirdStream.CONTENDER, needed);
    LatencyTrial job = LatencyTrial.of(arena, CatbirdJobs.CONTENDER, needed);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(MESSAGE, message.with(message.warmUpAndCalibrate()));
    trials.put(JOB, job.with(job.warmUpAndCalibrate()));
    Map<String, Series> results = arena.rounds().run(Unit.MICROSECONDS, trials);
    return Row.against(title, Unit.MICROSECONDS, results, MESSAGE, JOB, TARGET, List.of());
  }
}
