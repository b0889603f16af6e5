package dev.catbird.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.sun.net.httpserver.HttpServer;
import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.job.RuntimeListener;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * A short tour: a transactional enqueue, a retry, and 100,000 jobs. Run {@code mvn -q -Pdemo}, or
 * add {@code -Ddashboard} to watch a varied workload in the dashboard instead.
 */
public final class Demo {
  record Welcome(String email) {}

  record Charge(int cents) {}

  record Tick(int number) {}

  private static final Queue SHOP = Queue.named("shop");
  private static final JobType<Welcome> WELCOME = SHOP.jobType("send-welcome", Welcome.class);
  private static final JobType<Charge> CHARGE =
      SHOP.jobType("charge-card", Charge.class).withBackoff(Backoff.fixed(ofMillis(500)));
  private static final JobType<Tick> TICK =
      Queue.named("bulk").withConcurrency(24).jobType("tick", Tick.class);

  private static final int TICKS = 100_000;

  private final Database database;
  private final Catbird catbird;

  private Demo(Database database, Catbird catbird) {
    this.database = database;
    this.catbird = catbird;
  }

  public static void main(String[] arguments) throws Exception {
    if (Boolean.getBoolean("dashboard")) {
      watch();
      return;
    }
    // The demo tells of its failed attempt itself, without the stack trace.
    ((Logger) LoggerFactory.getLogger("dev.catbird.jobs")).setLevel(Level.ERROR);

    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      System.out.printf(
          "Catbird on %s, in schema %s%n",
          database.isEmbedded() ? "an embedded PostgreSQL" : "the server at DATABASE_URL",
          database.schema());
      catbird.migrate();

      Demo demo = new Demo(database, catbird);
      demo.enqueueInATransaction();
      demo.retry();
      demo.drain();
    }
  }

  private static void watch() throws IOException {
    // The workload's failures are there to be seen in the dashboard.
    ((Logger) LoggerFactory.getLogger("dev.catbird")).setLevel(Level.OFF);
    ((Logger) LoggerFactory.getLogger("dev.catbird.dashboard")).setLevel(Level.WARN);
    ((Logger) LoggerFactory.getLogger("dev.catbird.http")).setLevel(Level.WARN);
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      System.out.printf(
          "A shop is running in schema %s. Ctrl-C stops it. Open:%n", database.schema());
      HttpServer server = Monitoring.serve(catbird, 0);
      // An embedded server is removed whole, by a hook of its own.
      if (!database.isEmbedded()) {
        cleanUpOnExit(Thread.currentThread());
      }
      try {
        new Workload(catbird).run();
      } catch (InterruptedException e) {
        System.out.println("Stopping.");
      } finally {
        server.stop(0);
      }
    }
  }

  private static void cleanUpOnExit(Thread main) {
    Runnable stop =
        () -> {
          main.interrupt();
          try {
            main.join();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop));
  }

  private void enqueueInATransaction() throws SQLException {
    System.out.printf("%n1. A job commits with your own rows, or not at all%n");
    try (CatbirdRuntime runtime =
            catbird
                .runtime()
                .handle(WELCOME, job -> say("welcomed " + job.payload().email()))
                .start();
        Connection tx = database.pool().getConnection();
        Statement statement = tx.createStatement()) {
      statement.execute("CREATE TABLE " + database.schema() + ".users (email text)");
      tx.setAutoCommit(false);

      long undone = signUp(tx, "undone@example.org");
      tx.rollback();
      say("rolled back; its job exists: " + catbird.jobStatus(undone).isPresent());

      long kept = signUp(tx, "kept@example.org");
      say("committing");
      tx.commit();
      say("its job is " + catbird.awaitJob(kept, ofMinutes(1)).state());
    }
  }

  private long signUp(Connection tx, String email) throws SQLException {
    try (PreparedStatement insert =
        tx.prepareStatement("INSERT INTO " + database.schema() + ".users VALUES (?)")) {
      insert.setString(1, email);
      insert.execute();
    }
    say("signed up " + email + " and enqueued a welcome");
    return catbird.on(tx).enqueue(WELCOME, new Welcome(email)).id();
  }

  private void retry() {
    System.out.printf("%n2. A failed attempt is retried%n");
    try (CatbirdRuntime runtime = catbird.runtime().handle(CHARGE, Demo::charge).start()) {
      long id = catbird.enqueue(CHARGE, new Charge(1999)).id();
      JobStatus ended = catbird.awaitJob(id, ofMinutes(1));
      say("the job is " + ended.state() + " after " + ended.attempts() + " attempts");
      ended.errors().forEach(e -> say("kept from attempt " + e.attempt() + ": " + e.summary()));
    }
  }

  private static void charge(Job<Charge> job) throws IOException {
    if (job.attempt() == 1) {
      say("attempt 1 throws");
      throw new IOException("the bank did not answer");
    }
    say("attempt " + job.attempt() + " charged " + job.payload().cents() + " cents");
  }

  private void drain() throws InterruptedException {
    System.out.printf("%n3. %,d jobs%n", TICKS);
    List<NewJob<Tick>> jobs = IntStream.range(0, TICKS).mapToObj(Tick::new).map(TICK::job).toList();
    long started = System.nanoTime();
    catbird.enqueueAll(jobs);
    sayRate("enqueued", started);

    // A listener hears of a completion once it is committed, so the rate is the whole path's.
    CountDownLatch left = new CountDownLatch(TICKS);
    RuntimeListener counter =
        new RuntimeListener() {
          @Override
          public void onCompleted(Job<?> job, Duration took) {
            left.countDown();
          }
        };
    started = System.nanoTime();
    try (CatbirdRuntime runtime =
        catbird.runtime().handle(TICK, job -> {}).withListener(counter).start()) {
      ProgressBar.follow(left, TICKS);
      sayRate("completed", started);
    }
  }

  private static void sayRate(String what, long started) {
    double seconds = (System.nanoTime() - started) / 1e9;
    say("%s in %.2f s: %,.0f jobs a second".formatted(what, seconds, TICKS / seconds));
  }

  private static void say(String line) {
    System.out.println("   " + line);
  }
}
