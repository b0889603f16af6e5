package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.error.CatbirdException;
import dev.catbird.job.JobType;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** The application's pool, whatever its defaults and however little of it is left. */
class HostPoolTest {
  private static final JobType<Void> JOB = Leases.QUEUE.jobType("job");

  private static final String SESSION_STATE =
      """
      SELECT concat_ws(' ',
        ARRAY(SELECT name || '=' || setting FROM pg_settings
              WHERE source = 'session' AND setting <> reset_val AND name NOT LIKE 'transaction%'),
        ARRAY(SELECT pg_listening_channels()))""";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest(name = "auto-commit {0}, {1}")
  @CsvSource({
    "false, TRANSACTION_READ_COMMITTED",
    "true, TRANSACTION_REPEATABLE_READ",
    "true, TRANSACTION_SERIALIZABLE",
    "false, TRANSACTION_SERIALIZABLE"
  })
  void everyWriteCommitsAndConnectionsGoBackAsTheyCame(boolean autoCommit, String isolation) {
    DataSource pool =
        db.newPool(
            config -> {
              config.setAutoCommit(autoCommit);
              config.setTransactionIsolation(isolation);
            });
    // Looked at before the pool has them back, because this pool would tidy up and others do not.
    Collection<String> changes = new ConcurrentLinkedQueue<>();
    AtomicInteger borrowed = new AtomicInteger();
    DataSource watched =
        DataSources.spiedOn(
            pool,
            connection -> {
              borrowed.incrementAndGet();
              String before = stateOf(connection);
              return (method, arguments) -> {
                if (method.equals("close")) {
                  String after = stateOf(connection);
                  if (!after.equals(before)) {
                    changes.add(before + " became " + after);
                  }
                  borrowed.decrementAndGet();
                }
              };
            });

    Workout.run(db.newCatbird(watched), db.newCatbird(db.pool()));

    Wait.untilAsserted(() -> assertThat(borrowed).hasValue(0));
    assertThat(changes).isEmpty();
  }

  @Test
  void heartbeatsGoOnWhileHandlersHoldEveryConnection() {
    Catbird catbird = db.catbird();
    int handlers = 3;
    List<Long> ids = Jobs.enqueue(catbird, JOB, handlers);
    HikariDataSource pool = db.newPool(config -> config.setMaximumPoolSize(handlers + 1));
    CountDownLatch holding = new CountDownLatch(handlers);
    CountDownLatch mayEnd = new CountDownLatch(1);
    db.start(
        db.newCatbird(pool)
            .runtime()
            .handleInTransaction(
                JOB,
                (job, tx) -> {
                  holding.countDown();
                  mayEnd.await();
                }));
    Wait.until(() -> holding.getCount() == 0);
    Recorder rival = new Recorder();
    db.start(catbird.runtime().withListener(rival).handle(JOB, job -> {}));

    Leases.outlive(db);

    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isEqualTo(handlers + 1);
    mayEnd.countDown();
    Jobs.awaitUntroubled(catbird, ids);
    assertThat(rival.started).isEmpty();
  }

  @Test
  void poolOfOneConnectionIsNamedAtStart() {
    db.catbird();
    HikariDataSource pool =
        db.newPool(
            config -> {
              config.setMaximumPoolSize(1);
              config.setConnectionTimeout(1000);
            });

    assertThatThrownBy(db.newCatbird(pool).runtime().handle(JOB, job -> {})::start)
        .isInstanceOf(CatbirdException.class)
        .hasMessageContaining("pool is too small");
    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  private static String stateOf(Connection connection) throws SQLException {
    if (connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE) {
      return "in a transaction";
    }
    String state =
        "auto-commit %s, timeout %d, %s"
            .formatted(
                connection.getAutoCommit(),
                connection.getNetworkTimeout(),
                Sql.query(connection, String.class, SESSION_STATE));
    if (!connection.getAutoCommit()) {
      connection.rollback();
    }
    return state;
  }
}
