package dev.catbird.bench;

import java.util.Map;

/** What ordering costs: the drain's backlog, dealt out over many ordering keys. */
final class OrderedDrain implements DrainVariant {
  private static final int KEYS = Options.scaled(10_000);
  private static final double TARGET = 0.3;

  @Override
  public String id() {
    return "ordered";
  }

  @Override
  public String title() {
    return "ordered over %d keys".formatted(KEYS);
  }

  @Override
  public double target() {
    return TARGET;
  }

  @Override
  public double rate(Arena arena) throws Exception {
    return Drain.rate(arena, CatbirdJobs.CONTENDER, Map.of(CatbirdJobs.KEYS, KEYS), Drain.JOBS);
  }
}
