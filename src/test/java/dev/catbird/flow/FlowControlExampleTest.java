package dev.catbird.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.examples.FlowControl;
import dev.catbird.support.ChildJvm;
import org.junit.jupiter.api.Test;

class FlowControlExampleTest {
  @Test
  void theExampleMergesSnoozesAndBatches() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(FlowControl.class)) {
      assertThat(child.awaitExit()).as(() -> String.join("\n", child.lines())).isZero();
      assertThat(child.lines())
          .containsSubsequence(
              "merged: true",
              "sync: COMPLETED, attempts: 1",
              "word: COMPLETED",
              "blank: CANCELLED");
    }
  }
}
