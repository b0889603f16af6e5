package dev.catbird.examples;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A made-up shop that gives every page of the dashboard something to show, trouble included. */
final class Workload {
  record Order(int number, String email, int cents, List<String> items) {}

  record Receipt(String reference, int cents) {}

  private static final Queue MAIL = Queue.named("mail").withConcurrency(20);
  private static final Queue ORDERS = Queue.named("orders").withKeyConcurrency(2);
  private static final Queue MEDIA = Queue.named("media").withGlobalConcurrency(6);
  private static final Queue HOOKS = Queue.named("webhooks").withRateLimit(20, ofSeconds(1));
  private static final Queue REPORTS = Queue.named("reports");

  private static final Signal<Boolean> APPROVAL = Signal.named("approval", Boolean.class);
  private static final JobType<Order> WELCOME = MAIL.jobType("send-welcome", Order.class);
  private static final JobType<Order> CONFIRM = MAIL.jobType("send-receipt", Order.class);
  private static final JobType<Order> PLACE = ORDERS.jobType("place-order", Order.class);
  private static final JobType<Order> RESERVE = ORDERS.jobType("reserve-stock", Order.class);
  private static final JobType<Order> CHARGE =
      ORDERS.jobType("charge-card", Order.class).withMaxAttempts(2);
  private static final JobType<Order> REVIEW =
      ORDERS.jobType("review-order", Order.class).withSignal(APPROVAL, ofMinutes(5));
  private static final JobType<Order> SHIP = ORDERS.jobType("ship-order", Order.class);
  private static final JobType<Order> DELIVER =
      HOOKS
          .jobType("deliver-webhook", Order.class)
          .withMaxAttempts(3)
          .withBackoff(Backoff.exponential(ofSeconds(4), ofMinutes(1)));
  private static final JobType<Integer> IMPORT = MEDIA.jobType("import-catalogue", Integer.class);
  private static final JobType<Integer> RESIZE = MEDIA.jobType("resize-image", Integer.class);
  private static final JobType<Void> PUBLISH = MEDIA.jobType("publish-catalogue");
  private static final JobType<String> REPORT = REPORTS.jobType("build-report", String.class);
  private static final Output<Receipt> RECEIPT = CHARGE.output(Receipt.class);

  private final Catbird catbird;
  private final Random random = new Random();
  private int orders = 1000;

  Workload(Catbird catbird) {
    this.catbird = catbird;
  }

  /** Runs until the thread is interrupted. */
  void run() throws InterruptedException {
    try (CatbirdRuntime runtime = handlers().withShutdownGrace(ofSeconds(1)).start()) {
      catbird.runScheduleNow("catalogue-import");
      for (int tick = 0; ; tick++) {
        arrive(1 + 0.5 * Math.sin(tick / 90.0) + 0.25 * Math.sin(tick / 23.0));
        Thread.sleep(250);
      }
    }
  }

  private RuntimeBuilder handlers() {
    ZoneId brussels = ZoneId.of("Europe/Brussels");
    return catbird
        .runtime()
        .handle(WELCOME, job -> work(300))
        .handle(CONFIRM, job -> work(200))
        .handle(PLACE, Workload::place)
        .handle(RESERVE, job -> work(800))
        .handle(CHARGE, this::charge)
        .handle(REVIEW, job -> work(100))
        .handle(SHIP, job -> job.enqueue(CONFIRM, job.payload()))
        .handle(DELIVER, this::deliver)
        .handle(IMPORT, Workload::fanOut)
        .handle(RESIZE, job -> work(1200))
        .handle(PUBLISH, job -> work(500))
        .handle(REPORT, this::report)
        .consume(Subscription.fromOldest("search-index", "order.#"), messages -> work(400))
        .consume(Subscription.fromOldest("ledger", "order.*.refunded"), Workload::book)
        .trigger(Subscription.fromOldest("partner-hooks", "order.*.placed"), DELIVER)
        .schedule(Schedule.every("catalogue-import", ofMinutes(2), IMPORT.job(400)))
        .schedule(Schedule.every("sales-report", ofSeconds(45), REPORT.job("sales")))
        .schedule(Schedule.cron("nightly-audit", "30 2 * * *", brussels, REPORT.job("audit")))
        .schedule(Schedule.cron("weekly-digest", "0 9 * * MON", brussels, REPORT.job("digest")));
  }

  private void arrive(double load) {
    List<NewJob<?>> jobs = new ArrayList<>();
    for (int i = 0; i < 8 * load; i++) {
      jobs.add(WELCOME.job(order()));
    }
    if (random.nextDouble() < 0.5 * load) {
      Order order = order();
      jobs.add(PLACE.job(order).withDeduplicationKey("order-" + order.number()));
      jobs.add(CONFIRM.job(order).withDelay(ofHours(1).plus(ofMillis(random.nextInt(9_000_000)))));
      String event = random.nextInt(15) == 0 ? "refunded" : "placed";
      catbird.publish(
          NewMessage.of("order.%d.%s".formatted(order.number(), event), order)
              .withKey("customer-" + order.number() % 50));
    }
    catbird.enqueueAll(jobs);
  }

  private Order order() {
    int number = ++orders;
    return new Order(
        number,
        "customer%d@example.org".formatted(number % 50),
        500 + random.nextInt(20_000),
        List.of("feeder", "field guide", "binoculars").subList(0, 1 + random.nextInt(3)));
  }

  private static void place(Job<Order> job) {
    Order order = job.payload();
    job.enqueue(RESERVE, order);
    job.enqueue(
        CHARGE
            .job(order)
            .withConcurrencyKey("customer-" + order.number() % 50)
            .withHeader("authorization", "Bearer made-up")
            .withHeader("region", "eu"));
    if (order.cents() > 18_000) {
      job.enqueueAfter(SHIP.job(order), job.enqueueAfter(REVIEW.job(order)));
    } else {
      job.enqueueAfter(SHIP, order);
    }
  }

  private void charge(Job<Order> job) throws IOException, InterruptedException {
    work(900);
    if (random.nextInt(6) == 0) {
      throw new IOException("The bank did not answer within 5 seconds");
    }
    job.setOutput(RECEIPT, new Receipt("ch_" + job.id(), job.payload().cents()));
  }

  private void deliver(Job<Order> job) throws IOException, InterruptedException {
    work(400);
    if (job.payload().number() % 17 == 0 || random.nextInt(8) == 0) {
      throw new IOException("POST https://partner.example.org/hooks was answered with 503");
    }
  }

  private static void fanOut(Job<Integer> job) {
    IntStream.range(0, job.payload()).forEach(image -> job.enqueue(RESIZE, image));
    job.enqueueAfter(PUBLISH.job());
  }

  private void report(Job<String> job) throws InterruptedException {
    for (int region = 1; region <= 40; region++) {
      job.reportProgress(region / 40.0, "region " + region + " of 40");
      work(2000);
    }
  }

  private static void book(List<Message> refunds) {
    throw new IllegalStateException("The ledger has no account for " + refunds.get(0).topic());
  }

  private void work(int mostMillis) throws InterruptedException {
    Thread.sleep(random.nextInt(mostMillis));
  }
}
