package dev.catbird.bench;

import java.util.Map;

/** Payloads of one size, as many as make a short run, and the batches that they are stored in. */
record Load(int bytes, int count, int batchSize, String text) {
  private static final int MOST = Options.scaled(100_000);
  private static final int BYTES_A_RUN = Options.scaled(100 << 20);
  private static final int BYTES_A_BATCH = 8 << 20;

  static Load of(int bytes) {
    return new Load(
        bytes,
        Math.min(MOST, BYTES_A_RUN / bytes),
        Math.min(Drain.FILL_BATCH, BYTES_A_BATCH / bytes),
        Payload.textFor(bytes));
  }

  JobRates rates(Arena arena, CatbirdJobs variant, Map<String, Integer> settings) throws Exception {
    try (Run run = arena.begin(variant, settings)) {
      return JobRates.of(run, count, batchSize, text);
    }
  }

  @Override
  public String toString() {
    return "payloads of %d bytes".formatted(bytes);
  }
}
