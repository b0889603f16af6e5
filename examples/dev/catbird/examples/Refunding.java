package dev.catbird.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.io.IOException;

/** An order is reserved and charged, fails to ship, and is undone in reverse. */
public final class Refunding {
  static final Queue ORDERS = Queue.named("orders");
  static final JobType<Long> RESERVE = ORDERS.jobType("reserve", Long.class);
  static final JobType<Long> CHARGE =
      ORDERS.jobType("charge", Long.class).withBackoff(Backoff.fixed(ofMillis(50)));
  static final JobType<Long> SHIP = ORDERS.jobType("ship", Long.class);
  static final JobType<String> REFUND = ORDERS.jobType("refund", String.class);
  static final JobType<Long> RELEASE = ORDERS.jobType("release", Long.class);

  private static volatile boolean mailerIsUp;

  private Refunding() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .handle(RESERVE, Refunding::reserve)
          .handle(CHARGE, Refunding::charge)
          .handle(SHIP, Refunding::ship)
          .handle(REFUND, job -> System.out.println("refunded " + job.payload()))
          .handle(RELEASE, job -> System.out.println("released order " + job.payload()))
          .start();

      long workflow = catbird.enqueue(RESERVE, 7L).id();
      System.out.println(catbird.awaitWorkflow(workflow, ofMinutes(1)).state());
    }
  }

  static void reserve(Job<Long> job) {
    System.out.println("reserved order " + job.payload());
    job.onWorkflowFailure(RELEASE.job(job.payload()));
    job.enqueue(CHARGE, job.payload());
  }

  static void charge(Job<Long> job) throws Exception {
    String payment = job.step("pay", String.class, () -> chargeCard(job.payload()));
    mailReceipt(payment); // if this throws, the next attempt does not charge again
    job.onWorkflowFailure(REFUND.job(payment));
    job.enqueue(SHIP, job.payload());
  }

  static void ship(Job<Long> job) {
    throw new PermanentFailureException("No carrier delivers order " + job.payload() + ".");
  }

  private static String chargeCard(long order) {
    System.out.println("charged order " + order);
    return "payment-" + order;
  }

  /** Fails once, so that the charge is tried again. */
  private static void mailReceipt(String payment) throws IOException {
    if (!mailerIsUp) {
      mailerIsUp = true;
      throw new IOException("The receipt for " + payment + " could not be sent.");
    }
  }
}
