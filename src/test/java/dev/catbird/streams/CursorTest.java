package dev.catbird.streams;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.CatbirdRuntime;
import dev.catbird.error.NotFoundException;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.Page;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CursorTest extends StreamFixture {
  @Test
  void aCursorMovesOnlyWhenAcknowledgedAndIsListedWithItsLag() {
    publish(1, 5);
    catbird().publish("other", 6);
    Cursor cursor = catbird().cursor("export", "number");
    Page page = cursor.read(2);
    assertThat(numbers(cursor.read(2).messages())).containsExactly(1, 2);
    assertThat(catbird().cursors()).isEmpty();

    assertThat(cursor.acknowledge(page)).isTrue();
    assertThat(numbers(otherProcess().cursor("export", "number").read(10).messages()))
        .containsExactly(3, 4, 5);
    assertThat(catbird().cursors())
        .extracting(
            CursorStatus::name,
            CursorStatus::position,
            CursorStatus::lag,
            CursorStatus::isSubscription)
        .containsExactly(tuple("export", 2L, 4L, false));
  }

  @Test
  void aStaleAcknowledgementNeitherMovesBackNorSkips() {
    publish(1, 9);
    Cursor cursor = catbird().cursor("export");
    Page shorter = cursor.read(2);
    Page longer = cursor.read(8);
    cursor.acknowledge(cursor.read(4));

    assertThat(cursor.acknowledge(shorter)).isFalse();
    assertThat(cursor.acknowledge(longer)).isFalse();
    assertThat(cursor.acknowledge(3)).isFalse();
    assertThat(cursor.position()).isEqualTo(4);
    assertThat(cursor.acknowledge(6)).isTrue();
    assertThat(cursor.position()).isEqualTo(6);
  }

  @Test
  void aNewCursorDoesNotMoveBackBehindRetention() {
    publish(1, 5);
    catbird().pruneStream(Duration.ZERO);
    Cursor cursor = catbird().cursor("export");
    assertThat(cursor.position()).isEqualTo(5);

    cursor.acknowledge(2);
    assertThat(cursor.position()).isEqualTo(5);
  }

  @Test
  void anAcknowledgementRollsBackWithItsTransaction() throws SQLException {
    publish(1, 2);
    Connection tx = db.begin();
    Cursor cursor = catbird().on(tx).cursor("export");
    assertThat(cursor.acknowledge(cursor.read(10))).isTrue();
    tx.rollback();

    assertThat(catbird().cursor("export").position()).isZero();
  }

  @Test
  void competingTransactionsApplyEachPageOnce() throws Exception {
    Projection projection = Projection.create(db);
    publish(1, 60);
    Callable<Void> reader =
        () -> {
          Connection tx = db.begin();
          Cursor cursor = catbird().on(tx).cursor("export");
          for (Page page = cursor.read(3); !page.messages().isEmpty(); page = cursor.read(3)) {
            projection.add(page.messages(), tx);
            if (cursor.acknowledge(page)) {
              tx.commit();
            } else {
              tx.rollback();
            }
          }
          return null;
        };
    for (Future<Void> each : Stream.generate(() -> inBackground(reader)).limit(3).toList()) {
      resultOf(each);
    }
    assertThat(projection.numbers(db)).isEqualTo(range(1, 60));
  }

  @Test
  void aCursorIsMovedToAPositionOrATime() {
    catbird().publish("number", 1);
    db.advanceClock(ofHours(1));
    Instant between = db.now();
    publish(2, 3);
    Cursor cursor = catbird().cursor("export");
    cursor.acknowledge(3);

    catbird().moveCursor("export", 2);
    assertThat(cursor.position()).isEqualTo(2);
    catbird().moveCursor("export", between);
    assertThat(cursor.position()).isEqualTo(1);
    catbird().moveCursor("export", between.plus(ofDays(1)));
    assertThat(cursor.position()).isEqualTo(3);
    catbird().moveCursor("export", Instant.EPOCH);
    assertThat(cursor.position()).isZero();
  }

  @Test
  void aPositionBeyondTheEndIsRefused() {
    publish(1, 2);
    Cursor cursor = catbird().cursor("export");
    cursor.acknowledge(1);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> cursor.acknowledge(3))
        .withMessageContaining("beyond the end");
    assertThatIllegalArgumentException().isThrownBy(() -> catbird().moveCursor("export", 3));
    assertThat(cursor.position()).isEqualTo(1);
  }

  @Test
  void aDeletedCursorStartsAnew() {
    publish(1, 2);
    Cursor cursor = catbird().cursor("export");
    cursor.acknowledge(2);

    assertThat(catbird().deleteCursor("export")).isTrue();
    assertThat(catbird().deleteCursor("export")).isFalse();
    assertThat(cursor.position()).isZero();
    assertThatExceptionOfType(NotFoundException.class)
        .isThrownBy(() -> catbird().moveCursor("export", 1))
        .withMessageContaining("export");
  }

  @Test
  void aRunningSubscriptionIsNeitherAcknowledgedByHandNorDeleted() {
    publish(1, 1);
    CatbirdRuntime runtime = db.start(catbird().runtime().consume(ALL, messages -> {}));
    awaitPosition(ALL, 1);

    assertThatIllegalStateException()
        .isThrownBy(() -> catbird().cursor("all").acknowledge(1))
        .withMessageContaining("is a subscription");
    assertThatIllegalStateException()
        .isThrownBy(() -> catbird().deleteCursor("all"))
        .withMessageContaining("Stop its runtimes");
    runtime.close();
    assertThat(catbird().deleteCursor("all")).isTrue();
  }
}
