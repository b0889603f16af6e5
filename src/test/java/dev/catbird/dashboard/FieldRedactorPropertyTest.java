package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.catbird.codec.Json;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class FieldRedactorPropertyTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  @Property(tries = 200)
  void hidesExactlyWhatAWalkOfTheTreeWould(@ForAll("values") Object value) throws IOException {
    Json json = Json.of(MAPPER.writeValueAsString(value));
    JsonNode expected = MAPPER.readTree(json.text());
    hide(expected);

    Optional<Json> redacted =
        Redactor.fields("pin")
            .redact(new Redactor.Content(Redactor.Kind.PAYLOAD, "type", json, Access.FULL));

    assertThat(MAPPER.readTree(redacted.orElseThrow().text())).isEqualTo(expected);
  }

  @Provide
  Arbitrary<Object> values() {
    Arbitrary<String> names = Arbitraries.of("pin", "cardPIN", "p\"in", "name", "");
    Arbitrary<Object> leaves = Arbitraries.of("pin", "\u0000é\"", -7, 0.5, true);
    return Arbitraries.recursive(
        () -> leaves,
        inner ->
            Arbitraries.oneOf(
                leaves, inner.list().ofMaxSize(3), Arbitraries.maps(names, inner).ofMaxSize(3)),
        4);
  }

  private static void hide(JsonNode node) {
    if (node instanceof ObjectNode object) {
      Stream.of("pin", "cardPIN")
          .filter(object::has)
          .forEach(name -> object.put(name, "[redacted]"));
    }
    node.forEach(FieldRedactorPropertyTest::hide);
  }
}
