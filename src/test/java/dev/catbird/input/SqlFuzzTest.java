package dev.catbird.input;

import static dev.catbird.support.OddInput.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.job.Signal;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.OddInput;
import dev.catbird.support.PullFixture;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The SQL functions have checks of their own, which must draw the line where Java's do. */
class SqlFuzzTest extends PullFixture {
  private static final List<String> DECOYS =
      List.of("\"[[{\"", "\"\\\\\"", "\"\\\"]\"", "\"\\\\\\\"[\"", "[]", "{}", "1", "\"\\u0000é\"");

  private final Random random = OddInput.random();

  @Test
  void topicsNamesAndKeysAreJudgedAlike() {
    catbird();
    int[] marks =
        IntStream.range(1, 0x3100)
            .filter(
                c ->
                    c < 0xb0
                        || Character.isSpaceChar(c)
                        || Character.getType(c) == Character.FORMAT)
            .toArray();
    for (int mark : marks) {
      String text = Character.toString(mark);
      String topic = oneOf(random, List.of("", "a", "a.", "é".repeat(127))) + text;
      String key = text.repeat(oneOf(random, List.of(1, 342, 513, 1024)));
      agree(() -> NewMessage.of(topic, 1), "cb_publish(?)", topic);
      agree(() -> Signal.named(text, String.class), "cb_signal(1, ?)", text);
      agree(() -> NewMessage.of("a", 1).withKey(key), "cb_publish('a', key => ?)", key);
    }
  }

  @Test
  void nestingIsJudgedAlike() {
    catbird();
    for (int i = 0; i < 40; i++) {
      StringBuilder json = new StringBuilder(oneOf(random, DECOYS));
      for (int depth = 998 + random.nextInt(4); depth > 0; depth--) {
        boolean array = random.nextBoolean();
        json.insert(0, (array ? "[%s," : "{\"]\":%s,\"\\\\\":").formatted(oneOf(random, DECOYS)));
        json.append(array ? "]" : "}");
      }
      agree(() -> Json.of(json.toString()), "cb_publish('a', ?::json)", json.toString());
    }
  }

  @Test
  void longNumbersAreJudgedAlike() {
    catbird();
    for (int digits : List.of(100_000, 100_001)) {
      String rest = "7".repeat(digits - 3);
      for (String form : List.of("-123%s", "1.23%s", "-1%s.2E+3", "\"\\\"123%s\"")) {
        String before = oneOf(random, DECOYS) + " ".repeat(random.nextInt(50_000));
        readableOrRefused("{\"1\":[%s,%s,1]}".formatted(before, form.formatted(rest)));
      }
      readableOrRefused("123" + rest);
    }
    readableOrRefused("[%1$s,%1$s]".formatted("7".repeat(60_000)));
  }

  @Test
  void aNumberThatCouldNotBeReadIsNotWritten() {
    BigInteger huge = BigInteger.TEN.pow(100_000);
    for (Number number : List.of(huge, new BigDecimal(huge, 1))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> catbird().publish("a", List.of(number)))
          .withMessageContaining("limit");
    }
  }

  @Test
  void surrogatesAreJudgedAlike() {
    catbird();
    List<String> parts = List.of("\\ud83d", "\\uDC26", "\\\\", "\\\":", "ud83d", "\\ud7ff");
    for (String first : parts) {
      for (String second : parts) {
        readableOrRefused("[{\"%s%s\" :1}]".formatted(first, second));
        readableOrRefused("{\"a\":\"%s%s\",\"b\":1}".formatted(first, second));
      }
    }
  }

  @Test
  void keysWithOneHashCanBeRead() {
    catbird();
    String json =
        IntStream.range(1024, 2048)
            .mapToObj(n -> Integer.toBinaryString(n).replace("0", "Ab").replace("1", "BA"))
            .collect(joining("\":1,\"", "{\"", "\":1}"));

    readableOrRefused(json);

    assertThat(catbird().readAfter(0, 1).messages().get(0).payload(Json.class).text())
        .isEqualTo(json);
  }

  private void readableOrRefused(String json) {
    agree(() -> Json.of(json), "cb_publish('a', ?::json)", json);
    // As Void it is parsed with no number converted, which at these lengths would be slow.
    Throwable unread =
        catchThrowable(() -> JsonCodec.standard().decode(json.getBytes(UTF_8), Void.class));
    assertThat(unread == null).isEqualTo(catchThrowable(() -> Json.of(json)) == null);
  }

  private void agree(ThrowingCallable java, String call, String text) {
    Throwable error = catchThrowable(() -> db.execute("SELECT " + call, text));
    assertThat(error == null ? "accepted" : ((SQLException) error.getCause()).getSQLState())
        .as("%s with %.20s, which ends in U+%04X", call, text, (int) text.charAt(text.length() - 1))
        .isEqualTo(catchThrowable(java) == null ? "accepted" : "22023");
  }
}
