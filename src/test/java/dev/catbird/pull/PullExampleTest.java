package dev.catbird.pull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.examples.Pulling;
import dev.catbird.support.ChildJvm;
import org.junit.jupiter.api.Test;

class PullExampleTest {
  @Test
  void pullingSettlesABatchAndPopsInATransaction() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Pulling.class)) {
      assertThat(child.awaitExit()).as(() -> String.join("\n", child.lines())).isZero();
      assertThat(child.lines())
          .containsSubsequence("printed north", "printed south", "lost: 0", "booked west");
    }
  }
}
