package dev.catbird.faultrun;

import dev.catbird.Catbird;
import dev.catbird.Operations;
import dev.catbird.error.DatabaseException;
import dev.catbird.job.NewJob;
import dev.catbird.stream.NewMessage;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import javax.sql.DataSource;

/**
 * Sends one batch after another. A row of its own in the same transaction tells the checker whether
 * a batch committed, also when the producer never learnt that.
 */
final class Producer {
  private static final String WITNESS = "INSERT INTO sent (batch, size) VALUES (?, ?)";
  private static final String OUTBOX =
      """
      INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload)
      SELECT 'account', key, 'account.changed', to_json(item)
      FROM unnest(?::text[], ?::bigint[]) AS a (key, item)""";

  // Of the queue that is the first to fall behind on a slow machine.
  private static final String FAR_AHEAD =
      "SELECT true FROM catbird.cb_jobs WHERE queue = 'writes' AND NOT blocked"
          + " ORDER BY priority, due_at, id OFFSET 200 LIMIT 1";

  private final DataSource pool;
  private final Catbird catbird;
  private final Journal journal;
  private final Random random;
  private final int largestBulk;
  private long batch;

  Producer(
      DataSource pool,
      Catbird catbird,
      Journal journal,
      Random random,
      int number,
      int largestBulk) {
    this.pool = pool;
    this.catbird = catbird;
    this.journal = journal;
    this.random = random;
    this.largestBulk = largestBulk;
    this.batch = number * Load.BATCHES_PER_PRODUCER;
  }

  /** So that the shortest run has every load, with two items for each key. */
  void sendOneOfEach() throws InterruptedException {
    for (Load load : Load.values()) {
      sendBatch(load, 2 * Load.KEYS, false, false);
    }
  }

  /** Holds back while the workers are far behind, so that the load is never more than they bear. */
  void sendNext() throws InterruptedException, SQLException {
    if (batch % 8 == 0 && isFarAhead()) {
      Thread.sleep(100);
      return;
    }
    Load load = Load.draw(random);
    int size = load.drawSize(random, largestBulk);
    boolean late = random.nextInt(100) < 2;
    boolean rollBack = random.nextInt(100) < 5;
    sendBatch(load, size, late, rollBack);
    Thread.sleep(random.nextInt(30));
  }

  private boolean isFarAhead() throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement query = connection.prepareStatement(FAR_AHEAD)) {
      return query.executeQuery().next();
    }
  }

  private void sendBatch(Load load, int size, boolean late, boolean rollBack)
      throws InterruptedException {
    long first = ++batch * Load.ITEMS_PER_BATCH;
    List<Long> items = LongStream.range(first, first + size).boxed().toList();
    journal.sending(batch, load, size);
    if (load == Load.DEDUPLICATED) {
      sendUntilAcknowledged(items);
    } else {
      sendInTransaction(load, items, late, rollBack);
    }
  }

  private void sendUntilAcknowledged(List<Long> items) throws InterruptedException {
    while (true) {
      try {
        catbird.enqueueAll(
            each(items, n -> Application.DEDUPLICATED.job(n).withDeduplicationKey(n.toString())));
        journal.acknowledged(batch);
        return;
      } catch (DatabaseException e) {
        Thread.sleep(50);
      }
    }
  }

  private void sendInTransaction(Load load, List<Long> items, boolean late, boolean rollBack)
      throws InterruptedException {
    try (Connection tx = pool.getConnection()) {
      tx.setAutoCommit(false);
      execute(tx, WITNESS, batch, items.size());
      send(tx, load, items);
      if (late) {
        Thread.sleep(200);
      }
      if (rollBack) {
        tx.rollback();
        journal.rolledBack(batch);
      } else {
        tx.commit();
        journal.acknowledged(batch);
      }
    } catch (SQLException | DatabaseException inDoubt) {
      Thread.sleep(50);
    }
  }

  private void send(Connection tx, Load load, List<Long> items) throws SQLException {
    Operations in = catbird.on(tx);
    switch (load) {
      case MESSAGE -> in.publishAll(each(items, n -> NewMessage.of("bulk." + Load.key(n), n)));
      case KEYED_MESSAGE ->
          in.publishAll(
              each(items, n -> NewMessage.of("keyed.changed", n).withKey(Load.orderingKey(n))));
      case OUTBOX ->
          execute(
              tx,
              OUTBOX,
              each(items, Load::orderingKey).toArray(String[]::new),
              items.toArray(Long[]::new));
      case WORKFLOW -> items.forEach(item -> startWorkflow(in, item));
      default -> in.enqueueAll(each(items, item -> job(load, item)));
    }
  }

  /** The signal is sent by a job, so that it outlives this process. Some come before the join. */
  private static void startWorkflow(Operations in, long item) {
    long workflow = in.enqueue(Application.START, item).id();
    in.enqueue(
        Application.SIGNAL
            .job(item)
            .withHeader(Application.WORKFLOW_HEADER, Long.toString(workflow))
            .withDelay(Duration.ofMillis(item % 3 * 50)));
  }

  private static NewJob<Long> job(Load load, long item) {
    return switch (load) {
      case PLAIN -> Application.PLAIN.job(item);
      case TRANSACTIONAL -> Application.TRANSACTIONAL.job(item);
      case ORDERED -> Application.ORDERED.job(item).withOrderingKey(Load.orderingKey(item));
      case LIMITED -> Application.LIMITED.job(item);
      case KEY_LIMITED -> Application.KEY_LIMITED.job(item).withConcurrencyKey(Load.key(item));
      case RATE_LIMITED -> Application.RATE_LIMITED.job(item);
      default -> throw new IllegalArgumentException(load + " is not one job for each item");
    };
  }

  private static <T> List<T> each(List<Long> items, Function<Long, T> make) {
    return items.stream().map(make).toList();
  }

  private static void execute(Connection tx, String sql, Object first, Object second)
      throws SQLException {
    try (PreparedStatement statement = tx.prepareStatement(sql)) {
      statement.setObject(1, first);
      statement.setObject(2, second);
      statement.execute();
    }
  }
}
