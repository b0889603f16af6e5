package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.support.DatabaseFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Reads agree with a plain scan across blocks, leaf rows and the part that is not indexed yet. */
class TopicIndexTest extends DatabaseFixture {
  private final Random random = new Random(7);
  private final List<String> topics = new ArrayList<>();

  @Test
  void everyPrefixFindsExactlyItsMessagesFromAnyPosition() {
    for (int size : new int[] {3, 700, 40, 2600, 450, 1, 2100, 120}) {
      List<String> batch = IntStream.range(0, size).mapToObj(i -> topic()).toList();
      topics.addAll(batch);
      catbird().publishAll(batch.stream().map(NewMessage::of).toList());
      catbird().lastPosition();
    }
    assertThat(rows("cb_blocks")).isGreaterThan(2);

    for (int i = 0; i < 150; i++) {
      String[] prefixes = {prefix(), prefix()};
      int after = random.nextInt(topics.size());
      List<Long> expected =
          IntStream.range(after, topics.size())
              .filter(
                  n ->
                      List.of(prefixes).stream()
                          .anyMatch(p -> (topics.get(n) + ".").startsWith(p + ".")))
              .mapToObj(n -> n + 1L)
              .toList();
      assertThat(read(after, prefixes[0] + ".#", prefixes[1] + ".#"))
          .as("%s after %d", List.of(prefixes), after)
          .isEqualTo(expected);
    }
  }

  private List<Long> read(long after, String... patterns) {
    int limit = 20 + random.nextInt(900);
    List<Long> positions = new ArrayList<>();
    for (Page page = catbird().readAfter(after, limit, patterns);
        !page.messages().isEmpty();
        page = catbird().readAfter(page.position(), limit, patterns)) {
      page.messages().forEach(message -> positions.add(message.position()));
    }
    return positions;
  }

  /** From common to one of a kind, and deeper than the index goes. */
  private String topic() {
    String head = "t" + random.nextInt(3) + "." + random.nextInt(random.nextBoolean() ? 4 : 1500);
    return head
        + ".x".repeat(random.nextInt(9))
        + (random.nextBoolean() ? "" : "." + random.nextInt(3));
  }

  private String prefix() {
    List<String> segments = List.of(topics.get(random.nextInt(topics.size())).split("\\."));
    return String.join(".", segments.subList(0, 1 + random.nextInt(segments.size())));
  }
}
