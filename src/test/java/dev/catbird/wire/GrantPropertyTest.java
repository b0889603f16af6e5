package dev.catbird.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.stream.internal.Patterns;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class GrantPropertyTest {
  @Property(tries = 2000)
  void aGrantAllowsExactlyTheTopicsThatTheStreamMatches(
      @ForAll("patterns") String pattern, @ForAll("topics") String topic) {
    assertThat(Grant.of(pattern).allows(TopicPattern.split(topic)))
        .isEqualTo(Patterns.of(pattern).matches(topic));
  }

  @Provide
  Arbitrary<String> topics() {
    return dotted("a", "ab", "{a}");
  }

  @Provide
  Arbitrary<String> patterns() {
    Arbitrary<String> closed = dotted("a", "ab", "{a}", "*");
    return Arbitraries.oneOf(closed, closed.map(text -> text + ".#"), Arbitraries.just("#"));
  }

  private static Arbitrary<String> dotted(String... segments) {
    return Arbitraries.of(segments).list().ofMinSize(1).ofMaxSize(3).map(s -> String.join(".", s));
  }
}
