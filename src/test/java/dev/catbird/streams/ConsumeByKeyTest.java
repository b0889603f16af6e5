package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.stream.MessageHandler;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ConsumeByKeyTest extends StreamFixture {
  private final List<Integer> handled = new CopyOnWriteArrayList<>();
  private final AtomicBoolean broken = new AtomicBoolean(true);

  @Test
  void eachKeyIsHandledInOrderThroughRetriesInSeveralProcesses() {
    Map<String, List<Integer>> byKey = new ConcurrentHashMap<>();
    Set<Long> failedOnce = ConcurrentHashMap.newKeySet();
    MessageHandler handler =
        message -> {
          if (message.position() % 7 == 0 && failedOnce.add(message.position())) {
            throw new IOException("broke");
          }
          byKey
              .computeIfAbsent(message.key().orElseThrow(), key -> new CopyOnWriteArrayList<>())
              .add(message.payload(Integer.class));
        };
    db.start(catbird().runtime().consumeByKey(ALL, handler));
    db.start(otherProcess().runtime().consumeByKey(ALL, handler));
    catbird().publishAll(range(1, 200).stream().map(n -> keyed("k" + n % 20, n)).toList());

    Map<String, List<Integer>> expected =
        range(1, 200).stream().collect(Collectors.groupingBy(n -> "k" + n % 20));
    Wait.untilAsserted(() -> assertThat(byKey).isEqualTo(expected));
  }

  @Test
  void aSlowKeyHoldsUpOnlyItselfAndAnotherProcessTakesTheRest() {
    CountDownLatch entered = new CountDownLatch(1);
    CountDownLatch slow = new CountDownLatch(1);
    MessageHandler handler =
        message -> {
          if (message.position() == 1) {
            entered.countDown();
            slow.await();
          }
          handled.add(message.payload(Integer.class));
        };
    db.start(catbird().runtime().consumeByKey(ALL.withConcurrency(1), handler));
    catbird().publish(keyed("slow", 1));
    awaitOpen(entered);
    db.start(otherProcess().runtime().consumeByKey(ALL, handler));
    catbird().publishAll(List.of(keyed("slow", 2), keyed("quick", 3), NewMessage.of("keyless", 4)));

    Wait.untilAsserted(() -> assertThat(handled).containsExactlyInAnyOrder(3, 4));
    slow.countDown();
    Wait.untilAsserted(() -> assertThat(handled).hasSize(4).endsWith(1, 2));
  }

  @Test
  void aMessageOutOfAttemptsHoldsItsKeyUntilItIsRetried() {
    long failed = failFirstMessage(ALL);
    assertThat(status(failed).position()).hasValue(1);
    assertThat(status(failed).errors()).hasSize(2);
    catbird().publish(keyed("other", 3));
    Wait.untilAsserted(() -> assertThat(handled).containsExactly(3));

    broken.set(false);
    catbird().retryJob(failed);
    Wait.untilAsserted(() -> assertThat(handled).containsExactly(3, 1, 2));
    assertThat(cursorStatus("all").failedJobs()).isEmpty();
  }

  @Test
  void cancellingAFailedMessageSkipsIt() {
    catbird().cancelJob(failFirstMessage(ALL));

    Wait.untilAsserted(() -> assertThat(handled).containsExactly(2));
    assertThat(cursorStatus("all").failedJobs()).isEmpty();
  }

  @Test
  void aSubscriptionCanLetAKeyGoOnPastAFailure() {
    failFirstMessage(ALL.withKeyFreedOnFailure());
    Wait.untilAsserted(() -> assertThat(handled).containsExactly(2));
  }

  private long failFirstMessage(Subscription subscription) {
    catbird().publishAll(List.of(keyed("k", 1), keyed("k", 2)));
    db.start(
        catbird()
            .runtime()
            .consumeByKey(
                subscription.withMaxAttempts(2),
                message -> {
                  if (message.position() == 1 && broken.get()) {
                    throw new IOException("broke");
                  }
                  handled.add(message.payload(Integer.class));
                }));
    Wait.until(() -> !cursorStatus("all").failedJobs().isEmpty());
    return cursorStatus("all").failedJobs().get(0);
  }

  private static NewMessage keyed(String key, int number) {
    return NewMessage.of("number", number).withKey(key);
  }
}
