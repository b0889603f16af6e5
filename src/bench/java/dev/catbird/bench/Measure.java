package dev.catbird.bench;

import java.util.List;

/** One question that the benchmark answers, with a row or a few. */
interface Measure {
  /** Selects this measure in {@code bench.only}. */
  String id();

  List<Row> run(Arena arena) throws Exception;
}
