package dev.catbird.streams;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.Catbird;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All readers see one sequence, however publishers' transactions end. */
class OneOrderTest extends StreamFixture {
  private static final int PUBLISHERS = 6;
  private static final int STEPS = 120;

  @Test
  void aLateCommitIsStillDeliveredAndHeldNothingUp() throws SQLException {
    List<Integer> consumed = new CopyOnWriteArrayList<>();
    db.start(catbird().runtime().consume(ALL, messages -> consumed.addAll(numbers(messages))));
    Connection late = db.begin();
    catbird().on(late).publish("number", 0);
    publish(1, 2);
    awaitPosition(ALL, 2);
    db.advanceClock(ofMinutes(10));
    publish(3, 3);

    late.commit();
    Wait.untilAsserted(() -> assertThat(consumed).containsExactly(1, 2, 3, 0));
    assertThat(numbers(catbird().readAfter(3, 10).messages())).containsExactly(0);
  }

  @Test
  void aRollbackLeavesNoGapToWaitFor() throws SQLException {
    Connection tx = db.begin();
    catbird().on(tx).publish("number", 0);
    publish(1, 1);
    tx.rollback();
    publish(2, 2);

    assertThat(readAll())
        .extracting(Message::position, message -> message.payload(Integer.class))
        .containsExactly(tuple(1L, 1), tuple(2L, 2));
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2})
  void readersAgreeWhilePublishersCommitLateAndRollBack(long seed) throws Exception {
    List<Message> consumed = Collections.synchronizedList(new ArrayList<>());
    db.start(otherProcess().runtime().consume(ALL.withBatchSize(17), consumed::addAll));
    Future<List<Message>> polling = follow(7, Duration.ZERO, "#");
    Future<List<Message>> waiting = follow(100, Wait.LIMIT, "#");
    Future<List<Message>> filtering = follow(5, Wait.LIMIT, "from.0", "end");

    List<Future<List<List<Long>>>> publishers = new ArrayList<>();
    for (int i = 0; i < PUBLISHERS; i++) {
      String topic = "from." + i;
      Random random = new Random(seed * 1000 + i);
      publishers.add(inBackground(() -> publishAtRandom(topic, random)));
    }
    List<List<Long>> transactions = new ArrayList<>();
    for (Future<List<List<Long>>> publisher : publishers) {
      transactions.addAll(resultOf(publisher));
    }
    transactions.add(List.of(catbird().publish(NewMessage.of("end")).id()));

    List<Message> stream = readAll();
    List<Long> order = ids(stream);
    assertThat(order.stream().sorted().toList())
        .isEqualTo(transactions.stream().flatMap(List::stream).sorted().toList())
        .as("the order of ids, which late commits must have upset")
        .isNotEqualTo(order);
    assertThat(stream.stream().map(message -> (int) message.position()).toList())
        .isEqualTo(range(1, stream.size()));
    transactions.forEach(ids -> assertThat(ids.stream().map(order::indexOf).toList()).isSorted());

    assertThat(ids(resultOf(polling))).isEqualTo(order);
    assertThat(ids(resultOf(waiting))).isEqualTo(order);
    assertThat(ids(resultOf(filtering)))
        .isEqualTo(ids(stream.stream().filter(m -> m.topic().matches("from.0|end")).toList()));
    awaitPosition(ALL, stream.size());
    assertThat(ids(consumed)).isEqualTo(order);
  }

  /** Answers with the ids of each committed transaction. The second stays open for long. */
  private List<List<Long>> publishAtRandom(String topic, Random random) throws SQLException {
    List<OpenTransaction<Long>> open =
        List.of(new OpenTransaction<>(db.begin()), new OpenTransaction<>(db.begin()));
    List<List<Long>> committed = new ArrayList<>();
    for (int step = 0; step < STEPS; step++) {
      OpenTransaction<Long> tx = open.get(random.nextInt(10) == 0 ? 1 : 0);
      catbird()
          .on(tx.connection())
          .publishAll(Collections.nCopies(1 + random.nextInt(3), NewMessage.of(topic)))
          .forEach(published -> tx.wrote(published.id()));
      committed.add(tx.maybeEnd(random));
    }
    for (OpenTransaction<Long> tx : open) {
      committed.add(tx.commit());
    }
    return committed;
  }

  private Future<List<Message>> follow(int limit, Duration wait, String... patterns) {
    Catbird reader = otherProcess();
    return inBackground(
        () -> {
          List<Message> seen = new ArrayList<>();
          long position = 0;
          while (seen.isEmpty() || !seen.get(seen.size() - 1).topic().equals("end")) {
            Page page = reader.readAfter(position, limit, wait, patterns);
            seen.addAll(page.messages());
            position = page.position();
          }
          return seen;
        });
  }

  private static List<Long> ids(List<Message> messages) {
    return messages.stream().map(Message::id).toList();
  }
}
