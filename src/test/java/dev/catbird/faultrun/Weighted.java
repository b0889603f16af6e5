package dev.catbird.faultrun;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntFunction;

/** Draws among choices in proportion to their weights. */
final class Weighted {
  private Weighted() {}

  static <T> T draw(Random random, List<T> choices, ToIntFunction<T> weight) {
    List<T> lots =
        choices.stream()
            .flatMap(choice -> Collections.nCopies(weight.applyAsInt(choice), choice).stream())
            .toList();
    return lots.get(random.nextInt(lots.size()));
  }
}
