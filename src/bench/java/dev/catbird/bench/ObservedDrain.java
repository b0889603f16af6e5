package dev.catbird.bench;

import java.util.Map;

/** What metrics and unsampled tracing cost together. Every job is stored with a trace's context. */
final class ObservedDrain implements DrainVariant {
  private static final double TARGET = 0.85;

  @Override
  public String id() {
    return "observed";
  }

  @Override
  public String title() {
    return "with metrics and unsampled tracing";
  }

  @Override
  public double target() {
    return TARGET;
  }

  @Override
  public double rate(Arena arena) throws Exception {
    Schema schema = arena.server().schema();
    schema.empty();
    ObservedJobs library = new ObservedJobs();
    double rate;
    try (Run run = new Run(schema, CatbirdJobs.CONTENDER, new JavaDriver(library), Map.of())) {
      run.fill(Drain.JOBS, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      rate = run.drain(Drain.JOBS);
    }
    String withContext = "SELECT count(headers) FROM %s.cb_messages".formatted(schema.name());
    long traced = Long.parseLong(schema.server().query(withContext));
    if (library.counted() != Drain.JOBS || traced != Drain.JOBS) {
      throw new IllegalStateException(
          "Of %d jobs, %d were counted and %d traced."
              .formatted(Drain.JOBS, library.counted(), traced));
    }
    return rate;
  }
}
