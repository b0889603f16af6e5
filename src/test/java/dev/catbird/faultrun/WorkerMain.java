package dev.catbird.faultrun;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.DatabaseException;
import dev.catbird.job.Job;
import dev.catbird.job.RuntimeListener;
import dev.catbird.relay.Relay;
import dev.catbird.stream.Page;
import dev.catbird.support.ChildJvm;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A worker process: a runtime, a relay, a producer and a reader, on one pool. */
public final class WorkerMain {
  static final String READY = "ready";
  static final String QUIET = "no longer producing";

  private static final int POOL_SIZE = 20;

  private final HikariDataSource pool = new HikariDataSource();
  private final Path directory;
  private final int number;
  private final Journal journal;
  private final Catbird catbird;
  private long position = -1;

  private interface Chore {
    void run() throws Exception;
  }

  private WorkerMain(Path directory, int number, String jdbcUrl) throws IOException {
    this.directory = directory;
    this.number = number;
    pool.setJdbcUrl(jdbcUrl);
    pool.setMaximumPoolSize(POOL_SIZE);
    pool.setMinimumIdle(2);
    pool.setConnectionTimeout(1000);
    pool.setInitializationFailTimeout(-1);
    // Left to find the level out, HikariCP never connects again if its first connection breaks
    // while it asks.
    pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    journal = new Journal(directory, number);
    catbird = Catbird.create(pool);
  }

  /** While this file exists, the process takes every connection that its pool has. */
  static Path hoardRequest(Path directory, int number) {
    return directory.resolve(number + ".hoard");
  }

  /** The process makes this file once its pool has none left. */
  static Path hoardReceipt(Path directory, int number) {
    return directory.resolve(number + ".hoarded");
  }

  public static void main(String[] arguments) throws Exception {
    Path directory = Path.of(arguments[0]);
    int number = Integer.parseInt(arguments[1]);
    System.setErr(new PrintStream(directory.resolve("worker-" + number + ".log").toFile()));
    new WorkerMain(directory, number, System.getenv("DATABASE_URL"))
        .run(Long.parseLong(arguments[2]), Integer.parseInt(arguments[3]));
  }

  private void run(long seed, int largestBulk) throws InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> journal.surprised(error));
    RuntimeListener listener =
        new RuntimeListener() {
          @Override
          public void onRetry(Job<?> job, Throwable error, Duration delay) {
            explain(error);
          }

          @Override
          public void onError(String part, Throwable error) {
            explain(error);
          }
        };
    Relay relay = Application.relay(pool, journal).withListener(listener).build();
    untilDone(loudly(Application.runtime(catbird, journal).withListener(listener)::start));
    untilDone(loudly(relay::start));
    forever("reader", this::read);
    forever("hoarder", this::hoardIfAsked);

    Producer producer =
        new Producer(
            pool,
            catbird,
            journal,
            Settings.random(seed, "producer " + number),
            number,
            largestBulk);
    producer.sendOneOfEach();
    System.out.println(READY);
    CompletableFuture<Void> enough = CompletableFuture.runAsync(ChildJvm::awaitProceed);
    while (!enough.isDone()) {
      untilDone(producer::sendNext);
    }
    System.out.println(QUIET);
  }

  private void read() {
    if (position < 0) {
      position = Math.max(0, catbird.lastPosition() - 1000);
    }
    Page page = catbird.readAfter(position, 1000, Duration.ofSeconds(1), "#");
    if (page.position() != position || !page.messages().isEmpty()) {
      journal.read("reader", position, page.position(), page.messages());
      position = page.position();
    }
  }

  private void hoardIfAsked() throws Exception {
    List<Connection> hoard = new ArrayList<>();
    boolean told = false;
    while (Files.exists(hoardRequest(directory, number))) {
      if (!told && pool.getHikariPoolMXBean().getActiveConnections() >= POOL_SIZE) {
        Files.createFile(hoardReceipt(directory, number));
        told = true;
      }
      try {
        hoard.add(pool.getConnection());
      } catch (SQLException noneLeft) {
        // Asked for again, in case a handler gives one back.
      }
    }
    for (Connection connection : hoard) {
      connection.close();
    }
    Files.deleteIfExists(hoardReceipt(directory, number));
    Thread.sleep(30);
  }

  private void forever(String name, Chore chore) {
    Runnable loop =
        () -> {
          try {
            while (true) {
              untilDone(chore);
            }
          } catch (InterruptedException e) {
            journal.surprised(e);
          }
        };
    new Thread(loop, name).start();
  }

  /** Until the runtime has started, nothing else logs what goes wrong. */
  private static Chore loudly(Chore chore) {
    return () -> {
      try {
        chore.run();
      } catch (Exception e) {
        e.printStackTrace();
        throw e;
      }
    };
  }

  private void untilDone(Chore chore) throws InterruptedException {
    while (true) {
      try {
        chore.run();
        return;
      } catch (Exception e) {
        explain(e);
        Thread.sleep(100);
      }
    }
  }

  /** Faults explain the database's errors, lost claims, and the interrupts that follow those. */
  private void explain(Throwable error) {
    if (!(error instanceof DatabaseException
        || error instanceof SQLException
        || error instanceof ClaimLostException
        || error instanceof InterruptedException
        || error instanceof Application.Mishap)) {
      journal.surprised(error);
    }
  }
}
