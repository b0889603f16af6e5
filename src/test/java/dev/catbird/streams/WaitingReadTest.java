package dev.catbird.streams;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Page;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingReadTest extends StreamFixture {
  private static final int READERS = 1000;

  /** Longer than any test waits, so that a reader which was not woken fails it. */
  private static final Duration LONG = Wait.LIMIT.multipliedBy(3);

  private final List<Thread> readers = new ArrayList<>();

  @Test
  void aWaitThatRunsOutGivesAnEmptyPageToGoOnFrom() {
    publish(1, 3);
    assertThat(catbird().readAfter(1, 10, ofMillis(20), "other"))
        .isEqualTo(new Page(1, List.of(), 3));
  }

  @Test
  void closingEndsAWait() {
    Future<Page> read = startReader(catbird());
    awaitAllWaiting();
    catbird().close();

    assertThatThrownBy(() -> resultOf(read))
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
  }

  @Test
  void aHandlerCanStillWaitDuringItsGrace() {
    JobType<Void> type = Queue.named("work").jobType("read");
    CompletableFuture<Page> read = new CompletableFuture<>();
    CompletableFuture<Void> started = new CompletableFuture<>();
    Catbird catbird = catbird();
    publish(1, 1);
    db.start(
        catbird
            .runtime()
            .withShutdownGrace(LONG)
            .handle(
                type,
                job -> {
                  started.complete(null);
                  Wait.until(() -> !catbird.runtimes().get(0).health().isRunning());
                  read.complete(catbird.readAfter(0, 10, LONG));
                }));
    catbird.enqueue(type.job());
    Wait.until(started::isDone);

    catbird.close();

    assertThat(read).isCompletedWithValueMatching(page -> page.messages().size() == 1);
  }

  @Test
  void aThousandReadersShareAFewConnectionsAndOneIdleQuery() throws Exception {
    publish(1, 1);
    WatchedPool pool = db.closeLater(new WatchedPool());
    db.pool().copyStateTo(pool);
    Catbird process = db.newCatbird(pool);
    List<Future<Page>> reads = Stream.generate(() -> startReader(process)).limit(READERS).toList();
    Wait.until(() -> Set.copyOf(pool.borrowers).containsAll(readers));
    awaitAllWaiting();

    pool.borrowers.clear();
    publish(2, 2);
    Wait.until(() -> pool.borrowers.size() >= 6);
    assertThat(Set.copyOf(pool.borrowers)).hasSize(1).doesNotContainAnyElementsOf(readers);

    catbird().publish("wanted", 3);
    for (Future<Page> read : reads) {
      assertThat(numbers(resultOf(read).messages())).containsExactly(3);
    }
    assertThat(pool.mostAtOnce).hasValueBetween(1, 4);
  }

  private Future<Page> startReader(Catbird process) {
    FutureTask<Page> read = new FutureTask<>(() -> process.readAfter(0, 10, LONG, "wanted"));
    Thread reader = new Thread(read, "reader");
    reader.setDaemon(true);
    reader.start();
    readers.add(reader);
    return read;
  }

  private void awaitAllWaiting() {
    Wait.until(() -> readers.stream().allMatch(r -> r.getState() == Thread.State.TIMED_WAITING));
  }

  private static final class WatchedPool extends HikariDataSource {
    final List<Thread> borrowers = new CopyOnWriteArrayList<>();
    final AtomicInteger mostAtOnce = new AtomicInteger();

    // Synchronized, so that no other borrower takes a connection while they are being counted.
    @Override
    public synchronized Connection getConnection() throws SQLException {
      Connection connection = super.getConnection();
      borrowers.add(Thread.currentThread());
      mostAtOnce.accumulateAndGet(getHikariPoolMXBean().getActiveConnections(), Math::max);
      return connection;
    }
  }
}
