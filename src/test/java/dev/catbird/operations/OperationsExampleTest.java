package dev.catbird.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.examples.Operating;
import dev.catbird.support.ChildJvm;
import org.junit.jupiter.api.Test;

class OperationsExampleTest {
  @Test
  void operatingFindsAFailedJobAndRetriesIt() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Operating.class)) {
      assertThat(child.awaitExit()).as(() -> String.join("\n", child.lines())).isZero();
      assertThat(child.lines())
          .containsSubsequence(
              "mail: 1 failed",
              "java.io.IOException: mailbox full",
              "retried 1",
              "send started",
              "send failed");
    }
  }
}
