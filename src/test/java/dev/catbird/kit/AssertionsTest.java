package dev.catbird.kit;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.codec.Json;
import dev.catbird.job.JobType;
import dev.catbird.stream.NewMessage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class AssertionsTest extends KitFixture {
  record Order(int id, String item) {}

  /** Has no {@code equals}. */
  static final class Bean {
    public int size;

    static Bean of(int size) {
      Bean bean = new Bean();
      bean.size = size;
      return bean;
    }
  }

  private static final JobType<Order> SHIP = WORK.jobType("ship", Order.class);

  @Test
  void jobsAreFoundByTypeAndPayloadAndAFailureShowsWhatWasThere() {
    failure(() -> kit.assertEnqueued(SHIP))
        .isEqualTo("Expected a job of type \"ship\", but nothing was enqueued.");
    catbird.enqueue(TASK, "text");
    failure(() -> kit.assertEnqueued(SHIP)).endsWith("\n  \"task\" \"text\" (job 1, READY)");
    kit.assertNotEnqueued(SHIP);

    catbird.enqueue(SHIP.job(new Order(7, "tea")).withDelay(ofMinutes(1)));

    kit.assertEnqueued(SHIP, new Order(7, "tea"));
    kit.assertEnqueuedMatching(SHIP, order -> order.id() == 7);
    assertThat(kit.enqueued(SHIP)).containsExactly(new Order(7, "tea"));
    assertThat(kit.jobs(SHIP).get(0).dueAt()).isEqualTo(kit.clock().instant().plusSeconds(60));
    failure(() -> kit.assertEnqueued(SHIP, new Order(8, "tea")))
        .isEqualTo(
            """
            Expected a job of type "ship" with {"id":8,"item":"tea"}, but these were enqueued:
              "ship" {"id":7,"item":"tea"} (job 2, SCHEDULED)""");
    failure(() -> kit.assertEnqueuedMatching(SHIP, order -> order.id() == 8)).contains("\"id\":7");
    failure(() -> kit.assertNotEnqueued(SHIP)).startsWith("Expected no job").contains("\"id\":7");
  }

  @Test
  void messagesAreFoundByPatternAndPayload() {
    catbird.publish(NewMessage.of("order.7.placed", new Order(7, "tea")).withKey("7"));
    catbird.publish("order.7.noted", "not an order");

    kit.assertPublished("order.#");
    kit.assertPublished("order.*.placed", new Order(7, "tea"));
    kit.assertPublished("order.#", Map.of("item", "tea", "id", 7));
    kit.assertPublishedMatching("#", Order.class, order -> order.id() == 7);
    kit.assertNotPublished("order.*");
    assertThat(kit.published("*.*.placed", Order.class)).containsExactly(new Order(7, "tea"));
    assertThat(kit.messages("*.*.placed")).singleElement().matches(m -> m.key().isPresent());
    failure(() -> kit.assertPublished("order.*.paid")).contains("order.7.placed", "order.7.noted");
    failure(() -> kit.assertPublished("order.*.noted", new Order(7, "tea")))
        .contains("not an order");
    failure(() -> kit.assertPublishedMatching("#", Order.class, order -> order.id() == 8));
    failure(() -> kit.assertNotPublished("order.*.placed")).contains("\"tea\"");
  }

  @Test
  void payloadsWithoutEqualsOrContentAreCompared() {
    JobType<Bean> beans = WORK.jobType("bean", Bean.class);
    JobType<Void> flush = WORK.jobType("flush");
    catbird.enqueueAll(List.of(beans.job(Bean.of(1)), flush.job()));
    catbird.publish("raw", Json.of("{ \"a\": [1] }"));

    kit.assertEnqueued(beans, Bean.of(1));
    kit.assertEnqueued(flush);
    kit.assertPublished("raw", Json.of("{\"a\":[1]}"));
    failure(() -> kit.assertEnqueued(beans, Bean.of(2))).contains("{\"size\":2}", "{\"size\":1}");
    failure(() -> kit.assertNotEnqueued(flush)).contains("\"flush\" null");
  }

  @Test
  void aMessageIsNotTakenForAnotherThatItCanBeReadAs() {
    catbird.publish("number", 1);
    catbird.publish("more", Map.of("tags", List.of("a"), "note", "x"));
    catbird.publish("set", Map.of("tags", List.of("b", "a")));

    assertThatThrownBy(() -> kit.assertPublished("number", "1")).isInstanceOf(AssertionError.class);
    assertThatThrownBy(() -> kit.assertPublished("more", new Tagged(Set.of("a"))))
        .isInstanceOf(AssertionError.class);
    kit.assertPublished("set", new Tagged(new TreeSet<>(Set.of("a", "b"))));
  }

  record Tagged(Set<String> tags) {}

  @Test
  void aFailureMessageStaysShort() {
    catbird.enqueueAll(IntStream.range(0, 50).mapToObj(i -> TASK.job("x".repeat(5000))).toList());

    failure(() -> kit.assertNotEnqueued(TASK)).hasSizeLessThan(11_000).endsWith("and 30 more");
  }

  private static AbstractStringAssert<?> failure(ThrowingCallable assertion) {
    return assertThatThrownBy(assertion).isExactlyInstanceOf(AssertionError.class).message();
  }
}
