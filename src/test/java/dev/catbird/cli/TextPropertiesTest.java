package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class TextPropertiesTest {
  @Property(tries = 200)
  void shownDurationReadsBack(@ForAll @LongRange(max = 1_000_000_000) long seconds) {
    Duration duration = Duration.ofSeconds(seconds);

    assertThat(Times.duration(Times.format(duration))).isEqualTo(duration);
  }

  @Property(tries = 200)
  void cellHoldsNoControlCharacter(@ForAll String text) {
    assertThat(Table.cell(text).chars()).noneMatch(Character::isISOControl);
  }

  @Property(tries = 200)
  void jsonIsHarmlessAndKeepsItsValue(@ForAll String text) throws IOException {
    String json = Harmless.json(new Fields().with("text", text));

    assertThat(json.chars()).noneMatch(Character::isISOControl);
    assertThat(new ObjectMapper().readTree(json).get("text").asText()).isEqualTo(text);
  }
}
