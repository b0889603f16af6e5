package dev.catbird.bench;

import java.util.List;

/** One question that the benchmark answers, with a row or a few. */
interface Measure {
  /** Selects this measure in {@code bench.only}. */
  String id();

  /** False for one that takes so long that it runs only when it is named. */
  default boolean runsUnasked() {
    return true;
  }

  /** True for one that times nothing and has schemas of its own, and so may run beside another. */
  default boolean onlyCounts() {
    return false;
  }

  List<Row> run(Arena arena) throws Exception;
}
