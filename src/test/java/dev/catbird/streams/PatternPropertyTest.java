package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.stream.internal.Patterns;
import dev.catbird.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;

/** Patterns select what a segment-by-segment model selects, in Java and in the database. */
class PatternPropertyTest {
  /** Few, so that matches are common; some mean something to a regular expression or an array. */
  private static final List<String> SEGMENTS =
      List.of("a", "ab", "A", "a+", "\\", "[a]", "(|)", "^$", "_%", "{\",}", "é", "🐦");

  private static final List<String> TOPICS = topics();

  private final TestDatabase db = new TestDatabase();
  private boolean published;

  @AfterProperty
  void close() throws Exception {
    db.close();
  }

  @Property(tries = 300)
  void matchingInJavaAgreesWithTheModel(@ForAll("patterns") List<String> patterns) {
    assertThat(TOPICS.stream().filter(Patterns.of(patterns)::matches).toList())
        .isEqualTo(selectedBy(patterns));
  }

  @Property(tries = 80)
  void readingInPagesAgreesWithTheModel(
      @ForAll("patterns") List<String> patterns, @ForAll("limits") int limit) {
    Catbird catbird = db.catbird();
    for (int from = 0; !published && from < TOPICS.size(); from += 50) {
      catbird.publishAll(TOPICS.subList(from, from + 50).stream().map(NewMessage::of).toList());
      catbird.lastPosition();
    }
    published = true;

    List<String> read = new ArrayList<>();
    Page page = new Page(0, List.of(), 0);
    do {
      page = catbird.readAfter(page.position(), limit, patterns.toArray(String[]::new));
      assertThat(page.messages().size()).isLessThanOrEqualTo(limit);
      page.messages().forEach(message -> read.add(message.topic()));
    } while (!page.messages().isEmpty());

    assertThat(read).isEqualTo(selectedBy(patterns));
    assertThat(page.position()).isEqualTo(TOPICS.size());
  }

  /** Made from the topics, since a pattern drawn freely would seldom match a long one. */
  @Provide
  Arbitrary<List<String>> patterns() {
    return Arbitraries.randomValue(PatternPropertyTest::pattern).list().ofMinSize(1).ofMaxSize(4);
  }

  @Provide
  Arbitrary<Integer> limits() {
    return Arbitraries.of(7, 50, 1000);
  }

  private static String pattern(Random random) {
    List<String> topic = segments(TOPICS.get(random.nextInt(TOPICS.size())));
    int length = random.nextBoolean() ? topic.size() : random.nextInt(topic.size() + 1);
    List<String> pattern = new ArrayList<>(topic.subList(0, length));
    pattern.replaceAll(segment -> random.nextInt(5) == 0 ? "*" : segment);
    if (pattern.isEmpty() || random.nextBoolean()) {
      pattern.add("#");
    }
    return String.join(".", pattern);
  }

  /** Some share a stem that is as long as the deepest indexed prefix. */
  private static List<String> topics() {
    Random random = new Random(1);
    List<String> topics = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      topics.add(
          (i % 5 == 0 ? "a.".repeat(7) : "")
              + random
                  .ints(1 + random.nextInt(3), 0, SEGMENTS.size())
                  .mapToObj(SEGMENTS::get)
                  .collect(Collectors.joining(".")));
    }
    return topics;
  }

  private static List<String> selectedBy(List<String> patterns) {
    return TOPICS.stream()
        .filter(topic -> patterns.stream().anyMatch(p -> matches(segments(p), segments(topic))))
        .toList();
  }

  private static boolean matches(List<String> pattern, List<String> topic) {
    for (int i = 0; i < pattern.size(); i++) {
      String wanted = pattern.get(i);
      if (wanted.equals("#")) {
        return true;
      }
      if (i == topic.size() || !(wanted.equals("*") || wanted.equals(topic.get(i)))) {
        return false;
      }
    }
    return pattern.size() == topic.size();
  }

  private static List<String> segments(String text) {
    return List.of(text.split("\\.", -1));
  }
}
