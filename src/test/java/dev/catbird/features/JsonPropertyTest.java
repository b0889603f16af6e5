package dev.catbird.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.codec.Json;
import dev.catbird.support.TestDatabase;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;

/** Text that passed {@code Json.of} and not the server would abort the caller's transaction. */
class JsonPropertyTest {
  private static final List<String> VALUES =
      List.of(
          "{\"a\": [1, -2.50e+3, true, null], \"b\": {}}",
          "[\"\\u00e9\\n\", false]",
          "\"\\ud83d\\udc26\"",
          "-0.1",
          "null");

  private final TestDatabase db = new TestDatabase();

  @AfterProperty
  void close() throws Exception {
    db.close();
  }

  @Property(tries = 1500)
  void jsonAcceptsWhatPostgresAccepts(@ForAll("damagedJson") String text) {
    boolean refusedByServer = catchThrowable(() -> db.execute("SELECT ?::json", text)) != null;
    if (refusedByServer) {
      assertThatIllegalArgumentException().isThrownBy(() -> Json.of(text));
    } else {
      assertThat(Json.of(text).text()).isEqualTo(text);
    }
  }

  @Example
  void anErrorSaysWhereAndQuotesNothing() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.of("{\n\"password\": hunter2}"))
        .withMessageContaining("line 2")
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @Example
  void nestingIsLimitedToAThousand() {
    String deepest = "[".repeat(1000) + "]".repeat(1000);
    db.execute("SELECT ?::json", Json.of(deepest).text());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.of("[" + deepest + "]"))
        .withMessageContaining("limit");
  }

  /** A valid value in which up to two characters have been replaced by another, or by none. */
  @Provide
  Arbitrary<String> damagedJson() {
    // The low bytes of the last two are a digit and a quote.
    String characters = "{}[],:\"\\/'0.e-+ua \n\t\f\0\ufeff\u0130\u0122";
    return Combinators.combine(
            Arbitraries.of(VALUES),
            Arbitraries.integers().between(0, 1000),
            Arbitraries.integers().between(0, 2),
            Arbitraries.strings().withChars(characters).ofMaxLength(1))
        .as(
            (value, position, removed, added) -> {
              int at = position % (value.length() + 1);
              return new StringBuilder(value).replace(at, at + removed, added).toString();
            });
  }
}
