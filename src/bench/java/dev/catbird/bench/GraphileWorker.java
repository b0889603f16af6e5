package dev.catbird.bench;

import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** graphile-worker, with and without its local queue and batched completion. */
final class GraphileWorker {
  private static final List<Map<String, Integer>> DRAIN_SETTINGS =
      Stream.of(500, 2_000, 5_000)
          .flatMap(size -> Stream.of(0, 50).map(delay -> batched(size, delay)))
          .toList();

  private static final List<Map<String, Integer>> LATENCY_SETTINGS =
      List.of(Map.of(), batched(500, 0), batched(500, 50));

  static final Contender CONTENDER =
      new Contender(
          "graphile",
          "graphile-worker",
          () -> NodeScripts.launch("graphile-worker.js"),
          new UnsettledJobs("_private_jobs", "id", "true"),
          MaxJobs.ANY,
          Wakeups.ANY_PROCESS,
          DRAIN_SETTINGS,
          LATENCY_SETTINGS);

  private GraphileWorker() {}

  private static Map<String, Integer> batched(int localQueueSize, int delayMillis) {
    return Map.of("localQueueSize", localQueueSize, "completeJobBatchDelay", delayMillis);
  }
}
