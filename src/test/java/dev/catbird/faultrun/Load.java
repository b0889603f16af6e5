package dev.catbird.faultrun;

import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * What a producer sends, in batches of numbered items. An item is {@code producer * 10^10 + batch *
 * 10^4 + index}, and each item of a committed batch must leave each of its load's traces.
 */
enum Load {
  PLAIN(20, 0, "job:plain", "run:plain"),
  MESSAGE(20, 0, "stream:bulk"),
  TRANSACTIONAL(12, 120, "job:transactional", "effect:transactional"),
  /** Sent on the pool, and again until it is acknowledged. */
  DEDUPLICATED(6, 30, "job:deduplicated", "effect:deduplicated"),
  ORDERED(7, 20, "job:ordered", "effect:ordered"),
  LIMITED(4, 16, "job:limited", "effect:limited"),
  KEY_LIMITED(4, 16, "job:key-limited", "effect:key-limited"),
  RATE_LIMITED(3, 30, "job:rate-limited", "effect:rate-limited"),
  WORKFLOW(8, 6, "job:start", "job:left", "job:right", "job:signal", "job:join", "effect:join"),
  KEYED_MESSAGE(
      8,
      20,
      "stream:keyed",
      "effect:consumed",
      "job:triggered",
      "effect:triggered",
      "job:by-key:by-key",
      "delivery:by-key"),
  OUTBOX(8, 20, "delivery:relay-singly", "delivery:relay-in-batches");

  static final long ITEMS_PER_BATCH = 10_000;
  static final long BATCHES_PER_PRODUCER = 1_000_000;
  static final int KEYS = 3;

  private final int percent;
  private final int largestBatch;
  private final List<String> traces;

  Load(int percent, int largestBatch, String... traces) {
    this.percent = percent;
    this.largestBatch = largestBatch;
    this.traces = List.of(traces);
  }

  static Load draw(Random random) {
    return Weighted.draw(random, Arrays.asList(values()), load -> load.percent);
  }

  /** Shared by all producers. */
  static String key(long item) {
    return "key-" + item % KEYS;
  }

  /** One producer's own, so that its items have an order. */
  static String orderingKey(long item) {
    return item / ITEMS_PER_BATCH / BATCHES_PER_PRODUCER + "-" + key(item);
  }

  /** Mostly small, and a quarter of the largest on average. The run sizes the bulk loads. */
  int drawSize(Random random, int largestBulk) {
    int largest = largestBatch == 0 ? largestBulk : largestBatch;
    return 1 + (int) (largest * Math.pow(random.nextDouble(), 3));
  }

  List<String> traces() {
    return traces;
  }
}
