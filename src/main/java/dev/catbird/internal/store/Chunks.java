package dev.catbird.internal.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Cuts a long list into statements, each small enough for both ends to hold several copies of. */
final class Chunks {
  private static final int MAX_ROWS = 10_000;
  private static final int MAX_BYTES = 4 << 20;

  private Chunks() {}

  static <T> List<List<T>> of(List<T> rows, ToIntFunction<T> size) {
    List<List<T>> chunks = new ArrayList<>();
    int from = 0;
    long bytes = 0;
    for (int to = 1; to <= rows.size(); to++) {
      bytes += size.applyAsInt(rows.get(to - 1));
      if (to == rows.size() || to - from == MAX_ROWS || bytes >= MAX_BYTES) {
        chunks.add(rows.subList(from, to));
        from = to;
        bytes = 0;
      }
    }
    return chunks;
  }
}
