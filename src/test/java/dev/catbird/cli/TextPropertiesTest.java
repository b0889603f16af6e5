package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.codec.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class TextPropertiesTest {
  @Example
  void exactlyTheCharactersThatSteerAreSpelled() {
    Pattern steering =
        Pattern.compile(
            "[\\p{Cc}\\p{Zl}\\p{Zp}\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]");

    assertThat(IntStream.rangeClosed(0, Character.MAX_VALUE).mapToObj(Character::toString))
        .allMatch(c -> steering.matcher(c).matches() != Harmless.line(c).equals(c));
    assertThat(Harmless.line("\033a\n\tb\033")).isEqualTo("\\u001ba\\n\\tb\\u001b");
    assertThat(Table.cell(Json.of("{\r\n  \"a\":\t\"\177\"}"))).isEqualTo("{ \"a\": \"\\u007f\"}");
  }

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
