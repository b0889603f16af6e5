package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.Catbird;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Reading, with no runtime running. */
class ReadTest extends StreamFixture {
  @Test
  void pagesFollowOnFromEachOtherToTheEnd() {
    assertThat(catbird().lastPosition()).isZero();
    assertThat(catbird().oldestPosition()).isEqualTo(1);
    publish(1, 3);
    publish(4, 5);

    Page first = catbird().readAfter(0, 4);
    Page second = catbird().readAfter(first.position(), 4);
    assertThat(numbers(first.messages())).containsExactly(1, 2, 3, 4);
    assertThat(numbers(second.messages())).containsExactly(5);
    assertThat(catbird().readAfter(5, 4)).isEqualTo(new Page(5, List.of(), 5));
    assertThat(catbird().lastPosition()).isEqualTo(5);
  }

  @Test
  void aPagePassesOverWhatDoesNotMatch() {
    publish(1, 500);
    catbird().publish("image.7.uploaded", 501);
    publish(502, 510);

    Page page = catbird().readAfter(0, 2, "*.*.uploaded");
    assertThat(numbers(page.messages())).containsExactly(501);
    assertThat(page.position()).isEqualTo(510);
  }

  @Test
  void aPageOfLargePayloadsEndsEarlyAndSkipsNothing() {
    catbird().publishAll(Collections.nCopies(4, NewMessage.of("big", "x".repeat(3 << 20))));

    Page page = catbird().readAfter(0, 100);
    assertThat(page.messages()).hasSizeBetween(1, 3);
    assertThat(page.position()).isEqualTo(page.messages().size());
  }

  @Test
  void aHundredPatternsAreTheMost() {
    catbird().publish("a.100.b", 1);
    String[] patterns = range(0, 100).stream().map(n -> "*." + n + ".#").toArray(String[]::new);

    assertThat(numbers(readAll(Arrays.copyOfRange(patterns, 1, 101)))).containsExactly(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> readAll(patterns))
        .withMessageContaining("number of patterns");
  }

  @Test
  void aBadPositionOrLimitIsRefused() {
    Catbird catbird = catbird();
    assertThatIllegalArgumentException().isThrownBy(() -> catbird.readAfter(-1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> catbird.readAfter(0, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> catbird.readAfter(0, 10_001));
  }

  @Test
  void aReadInATransactionGetsNewMessagesAndStallsNoOtherReader() throws Exception {
    catbird().publish("number", 1);
    Connection tx = db.begin();
    Wait.untilAsserted(
        () -> assertThat(numbers(catbird().on(tx).readAfter(0, 10).messages())).containsExactly(1));

    catbird().publish("number", 2);
    assertThat(numbers(resultOf(inBackground(this::readAll)))).containsExactly(1, 2);
  }

  @Test
  void aSerializablePoolWithAutoCommitOffStillGivesPositions() {
    catbird();
    Catbird strict =
        db.newCatbird(
            db.newPool(
                config -> {
                  config.setAutoCommit(false);
                  config.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
                }));
    strict.publish("number", 1);

    assertThat(numbers(strict.readAfter(0, 10).messages())).containsExactly(1);
    assertThat(rows("cb_stream_messages")).isEqualTo(1);
  }

  @Test
  void plainSqlReadsTheStreamInOrderThroughTheView() throws SQLException {
    Connection late = db.begin();
    catbird().on(late).publish(NewMessage.of("late", 3).withKey("k").withHeader("h", "v"));
    catbird().enqueue(NUMBER, 0);
    publish(1, 2);
    late.commit();

    String view = db.schema() + ".cb_stream_messages";
    db.execute("CALL cb_sequence()");
    assertThat(
            Sql.query(
                late,
                String.class,
                "SELECT concat_ws(' ', position, topic, key, headers ->> 'h', payload) FROM "
                    + view))
        .containsExactly("1 number 1", "2 number 2", "3 late k v 3");
    assertThat(
            Sql.query(
                late,
                Long.class,
                "SELECT position FROM " + view + " WHERE position > 1 AND run_end > 1"))
        .containsExactly(2L, 3L);
  }

  @Test
  void aPositionPastTheEndIsRefusedSinceMessagesUpToItWouldBeSkipped() throws SQLException {
    publish(1, 2);
    Connection tx = db.begin();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> catbird().readAfter(3, 1))
        .withMessageContaining("Position 3 lies beyond the end of the stream, at 2");
    assertThatIllegalArgumentException().isThrownBy(() -> catbird().readAfter(3, 1, Wait.LIMIT));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> catbird().on(tx).readAfter(Long.MAX_VALUE, 1, "a.#"));
  }

  @Test
  void aPositionThatIsNewerThanTheCallersSnapshotIsNotPastTheEnd() throws SQLException {
    catbird();
    Connection tx = db.begin();
    tx.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Sql.execute(tx, "SELECT 1");
    publish(1, 2);

    assertThat(catbird().on(tx).readAfter(catbird().lastPosition(), 1))
        .isEqualTo(new Page(2, List.of(), 2));
  }

  @Test
  void sqlCannotKeepTheSequencersLockInAnOpenTransaction() throws SQLException {
    publish(1, 2);
    Connection tx = db.begin();
    tx.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    String call = "CALL " + db.schema() + ".cb_sequence()";

    assertThatThrownBy(() -> Sql.execute(tx, call))
        .cause()
        .extracting("SQLState")
        .isEqualTo("2D000");
    assertThat(numbers(readAll())).containsExactly(1, 2);

    tx.rollback();
    tx.setAutoCommit(true);
    publish(3, 4);
    Sql.execute(tx, call);
    assertThat(rows("cb_stream_messages")).isEqualTo(4);
  }
}
