package dev.catbird.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.ChildJvm;
import dev.catbird.support.Wait;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Each runs in a JVM of its own, which ends only if closing left no thread to keep it alive. */
class ExamplesTest {
  private static final Pattern LOG_OR_STACK_LINE = Pattern.compile("\\d\\d:\\d\\d:\\d\\d.*|\\s.*");

  @Test
  void firstJobRunsOnAnEmptyDatabase() throws IOException, InterruptedException {
    // A server of its own, because this example leaves the default schema behind.
    try (EmbeddedPostgres server =
        EmbeddedPostgres.builder().setPGStartupWait(Wait.LIMIT).start()) {
      assertThat(output(FirstJob.class, server.getJdbcUrl("postgres", "postgres")))
          .containsExactly("Welcome[email=user@example.org]", "COMPLETED");
    }
  }

  @Test
  void enqueueingShowsEachOption() throws InterruptedException {
    assertThat(output(Enqueueing.class))
        .containsExactly(
            "first is SCHEDULED",
            "second is a duplicate: true",
            "digest [1, 2]",
            "flush",
            "digest [3, 4]");
  }

  @Test
  void transactionsBooksEachEntryOnce() throws InterruptedException {
    assertThat(output(Transactions.class)).containsExactly("order 7", "invoice 7", "receipt 7");
  }

  @Test
  void retriesGivesUpAndThenSucceeds() throws InterruptedException {
    String error = "java.io.IOException: 503 from /orders/7";
    assertThat(output(Retries.class))
        .endsWith("gave up on /orders/7", error, error, error, "COMPLETED");
  }

  @Test
  void observingSeesTheHeaderAndTheCompletion() throws InterruptedException {
    assertThat(output(Observing.class)).containsExactly("report for north", "completed: 1");
  }

  @Test
  void projectingCountsEachPaymentOnce() throws InterruptedException {
    assertThat(output(Projecting.class)).containsExactly("north 1500", "south 500");
  }

  @Test
  void triggeringMakesAJobOfTheUploadOnly() throws InterruptedException {
    assertThat(output(Triggering.class))
        .containsExactly("image.7.uploaded at position 2", "image.7.resized: small-heron.png");
  }

  @Test
  void depositsPublishesWhatIsCleanAndApproved() throws InterruptedException {
    assertThat(output(Deposits.class))
        .containsExactly(
            "published thesis.pdf",
            "COMPLETED after 5 jobs",
            "archived macro.docm",
            "COMPLETED after 5 jobs");
  }

  @Test
  void refundingUndoesAnOrderThatCannotShip() throws InterruptedException {
    assertThat(output(Refunding.class))
        .startsWith("reserved order 7", "charged order 7")
        .containsOnlyOnce("charged order 7")
        .endsWith("refunded payment-7", "released order 7", "FAILED");
  }

  @Test
  void reportingAddsUpAGraphAtATick() throws InterruptedException {
    assertThat(output(Reporting.class))
        .containsExactly("nightly ticks at 02:30", "total 2000", "paused: [nightly]");
  }

  @Test
  void relayingDeliversAndResendsADeadLetter() throws InterruptedException {
    assertThat(output(Relaying.class))
        .filteredOn(line -> !line.startsWith("dev.catbird.error"))
        .containsExactly(
            "order.created {\"total\": 100}", "dead: order.refunded", "order.refunded {}");
  }

  private static List<String> output(Class<?> example, String... arguments)
      throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(example, arguments)) {
      assertThat(child.awaitExit()).as(() -> String.join("\n", child.lines())).isZero();
      return child.lines().stream().filter(LOG_OR_STACK_LINE.asMatchPredicate().negate()).toList();
    }
  }
}
