package dev.catbird.input;

import static dev.catbird.support.OddInput.oneOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.codec.Json;
import dev.catbird.job.Signal;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.OddInput;
import dev.catbird.support.PullFixture;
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

  private void agree(ThrowingCallable java, String call, String text) {
    Throwable error = catchThrowable(() -> db.execute("SELECT " + call, text));
    assertThat(error == null ? "accepted" : ((SQLException) error.getCause()).getSQLState())
        .as("%s with %.20s, which ends in U+%04X", call, text, (int) text.charAt(text.length() - 1))
        .isEqualTo(catchThrowable(java) == null ? "accepted" : "22023");
  }
}
