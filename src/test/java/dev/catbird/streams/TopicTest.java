package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicTest {
  @ParameterizedTest
  @CsvSource({
    "a..b, empty segment",
    ".a, empty segment",
    "a., empty segment",
    "a b, white space",
    "a.*, wildcard",
    "a.#, wildcard",
    "'a\tb', control character"
  })
  void aMalformedTopicIsRefusedWithTheReason(String topic, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NewMessage.of(topic, 1))
        .withMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "a..*, empty segment",
    "a.b*, not a whole segment",
    "*a.b, not a whole segment",
    "a.##, not a whole segment",
    "a.#.b, not its last segment",
    "'a. *', white space"
  })
  void aMalformedPatternIsRefusedWithTheReason(String pattern, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Subscription.fromOldest("name", pattern))
        .withMessageContainingAll(pattern, reason);
  }

  @Test
  void aTopicHasAtMost255Bytes() {
    assertThat(NewMessage.of("é".repeat(127) + "x").topic()).hasSize(128);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NewMessage.of("é".repeat(128)))
        .withMessageContaining("256 bytes");
  }
}
