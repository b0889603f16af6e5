package dev.catbird.operations;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.codec.Json;
import dev.catbird.error.NotFoundException;
import dev.catbird.job.NewJob;
import dev.catbird.job.Signal;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.PullFixture;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each bad argument is given to both the Java API and the SQL function. */
class SqlRefusalTest extends PullFixture {
  private static final NewJob<String> JOB = TEXT.job("x");
  private static final String LONG_KEY = "é".repeat(513);

  private final SoftAssertions softly = new SoftAssertions();

  @BeforeEach
  void declare() {
    catbird().declare(TEXT);
  }

  @Test
  void enqueueRefusesWhatJavaRefuses() {
    option(() -> JOB.withDelay(ofSeconds(-1)), "delay => '-1 s'");
    option(() -> JOB.withDelay(ofDays(40_000)), "delay => '40000 days'");
    option(() -> JOB.withDueAt(Instant.EPOCH.minusSeconds(1)), "due_at => '1969-12-31Z'");
    option(() -> JOB.withDueAt(Instant.MAX), "due_at => 'infinity'");
    option(() -> JOB.withTimeToLive(Duration.ZERO), "time_to_live => '0'");
    option(() -> JOB.withMaxAttempts(0), "max_attempts => 0");
    for (String key : List.of("", LONG_KEY)) {
      option(() -> JOB.withDeduplicationKey(key), "deduplication_key => ?", key);
      option(() -> JOB.withUniqueKey(key), "unique_key => ?", key);
      option(() -> JOB.withOrderingKey(key), "ordering_key => ?", key);
      option(() -> JOB.withConcurrencyKey(key), "concurrency_key => ?", key);
    }
    option(
        () -> JOB.withDeduplicationKey("a").withUniqueKey("b"),
        "deduplication_key => 'a', unique_key => 'b'");
    option(
        () -> JOB.withOrderingKey("a").withConcurrencyKey("b"),
        "ordering_key => 'a', concurrency_key => 'b'");
    for (String name : badNames()) {
      option(() -> JOB.withHeader(name, "v"), "headers => json_build_object(?::text, 'v')", name);
    }
    option(
        () -> JOB.withHeader("h", "v".repeat(16_384)),
        "headers => json_build_object('h', repeat('v', 16384))");
    option(
        () -> JOB.withHeader("h", " ".repeat(300_000)),
        "headers => ('{' || repeat(' ', 300000) || '}')::json");
    String deep = "[".repeat(1000) + "]".repeat(1000);
    refused(
        () -> catbird().publish("a", List.of(Json.of(deep))),
        "cb_enqueue('text', ?::json)",
        "[" + deep + "]");
    option(() -> JOB.withHeader("h", null), "headers => '{\"h\":null}'");
    refused(() -> catbird().jobType("unknown"), "cb_enqueue('unknown')");
    refused(
        () -> enqueue("x".repeat(8 << 20)), "cb_enqueue('text', to_json(repeat('x', 8388608)))");
    softly.assertAll();
  }

  @Test
  void publishRefusesWhatJavaRefuses() {
    for (String topic :
        List.of(
            "",
            "a..b",
            ".a",
            "a.",
            "a.*",
            "#",
            "a b",
            "a\n",
            "a\u00a0",
            "a\u2003",
            "t".repeat(256))) {
      refused(() -> NewMessage.of(topic, 1), "cb_publish(?)", topic);
    }
    for (String key : List.of("", LONG_KEY)) {
      refused(() -> NewMessage.of("a", 1).withKey(key), "cb_publish('a', key => ?)", key);
      refused(
          () -> NewMessage.of("a", 1).withDeduplicationKey(key),
          "cb_publish('a', deduplication_key => ?)",
          key);
    }
    softly.assertAll();
  }

  @Test
  void signalRefusesWhatJavaRefuses() {
    for (String name : badNames()) {
      refused(() -> Signal.named(name, String.class), "cb_signal(1, ?)", name);
    }
    softly.assertAll();
  }

  private static List<String> badNames() {
    return List.of("", " ", "a\tb", "n".repeat(256));
  }

  private void option(ThrowingCallable java, String option, Object... parameters) {
    refused(java, "cb_enqueue('text', '1', " + option + ")", parameters);
  }

  private void refused(ThrowingCallable java, String call, Object... parameters) {
    String what = call + " " + List.of(parameters);
    assertThatThrownBy(java, "%s", what)
        .isInstanceOfAny(
            IllegalArgumentException.class, NullPointerException.class, NotFoundException.class);
    softly.assertThat(sqlState(call, parameters)).as("%s", what).isEqualTo("22023");
  }

  private String sqlState(String call, Object... parameters) {
    try {
      db.execute("SELECT " + call, parameters);
      return "accepted";
    } catch (IllegalStateException e) {
      return ((SQLException) e.getCause()).getSQLState();
    }
  }
}
