package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeduplicationRaceTest {
  private static final JobType<Void> JOB = Queue.named("work").jobType("job");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void twoTransactionsWithOneKeyGetOneJobAndBothCommit() throws Exception {
    Ledger ledger = Ledger.create(db);
    Connection first = db.begin();
    Enqueued winner = db.catbird().on(first).enqueue(keyed(1));
    Future<Enqueued> loser = Background.call(() -> enqueueAndWrite(ledger));
    Sessions.awaitBlocked(db, 1);

    ledger.write(first, "first");
    first.commit();

    assertThat(winner.duplicate()).isFalse();
    assertThat(loser.get()).isEqualTo(new Enqueued(winner.id(), true));
    assertThat(ledger.entries(db)).containsExactlyInAnyOrder("first", "second");
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isOne();
  }

  @Test
  void keyOfATransactionThatRollsBackGoesToTheOneThatWaited() throws Exception {
    Ledger ledger = Ledger.create(db);
    Connection first = db.begin();
    db.catbird().on(first).enqueue(keyed(1));
    Future<Enqueued> second = Background.call(() -> enqueueAndWrite(ledger));
    Sessions.awaitBlocked(db, 1);

    first.rollback();

    assertThat(second.get().duplicate()).isFalse();
    assertThat(db.catbird().jobStatus(second.get().id())).isPresent();
  }

  // The larger batch takes more than one statement.
  @ParameterizedTest
  @ValueSource(ints = {10, 12_000})
  void batchesWithTheSameKeysInOppositeOrdersDoNotDeadlock(int size) throws Exception {
    Catbird catbird = db.catbird();
    List<NewJob<Void>> forwards = IntStream.range(0, size).mapToObj(i -> keyed(i)).toList();
    // Holding the middle key stops both halfway, where each could have what the other needs next.
    Connection obstacle = db.begin();
    catbird.on(obstacle).enqueue(keyed(size / 2));
    Future<List<Enqueued>> one = Background.call(() -> catbird.enqueueAll(forwards));
    Future<List<Enqueued>> other = Background.call(() -> catbird.enqueueAll(reversed(forwards)));
    Sessions.awaitBlocked(db, 2);

    obstacle.rollback();

    assertThat(Jobs.ids(one.get())).isEqualTo(reversed(Jobs.ids(other.get())));
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isEqualTo(size);
  }

  private Enqueued enqueueAndWrite(Ledger ledger) throws SQLException {
    try (Connection tx = db.pool().getConnection()) {
      tx.setAutoCommit(false);
      Enqueued answer = db.catbird().on(tx).enqueue(keyed(1));
      ledger.write(tx, "second");
      tx.commit();
      return answer;
    }
  }

  private static NewJob<Void> keyed(int key) {
    return JOB.job().withDeduplicationKey("key " + key);
  }

  private static <T> List<T> reversed(List<T> list) {
    List<T> copy = new ArrayList<>(list);
    Collections.reverse(copy);
    return copy;
  }
}
