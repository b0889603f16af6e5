package dev.catbird.input;

import static dev.catbird.support.OddInput.damaged;
import static dev.catbird.support.OddInput.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.cli.JdbcUrl;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.relay.KafkaPublisher;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.RedisPublisher;
import dev.catbird.relay.WebhookPublisher;
import dev.catbird.support.OddInput;
import dev.catbird.wire.Grant;
import dev.catbird.wire.InvalidTokenException;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;

/** Damages text that is only parsed. Nothing here connects to anything. */
class TextFuzzTest {
  private static final int TRIES = 500;
  private static final String SECRET = "hush";

  private final Random random = OddInput.random();

  @Test
  void aCronExpressionTicksOrIsRefused() {
    NewJob<String> job = Queue.named("q").jobType("t", String.class).job("");
    Instant now = Instant.parse("2030-01-31T09:00:00Z");
    for (String valid : List.of("*/5 1-3,7 L JAN-MAR *", "0 30 2 ? * FRI#2")) {
      readOrRefused(
          valid,
          text ->
              assertThat(Schedule.cron("s", text, ZoneOffset.UTC, job).nextAfter(now))
                  .as(text)
                  .isAfter(now));
    }
  }

  @Test
  void anAddressIsReadOrRefusedWithoutItsSecret() {
    readOrRefused("postgres://me:hush@db:5432/shop?sslmode=require", JdbcUrl::from);
    readOrRefused("redis://me:hush@cache:6379/2", text -> RedisPublisher.to(text, "s"));
    readOrRefused("https://example.org:443/in?key=hush", WebhookPublisher::to);
    readOrRefused("a:9092,[::1]:9092", text -> KafkaPublisher.to(text, "t"));
  }

  @Test
  void aTablesNameOrARenderersPatternIsReadOrRefused() {
    readOrRefused("shop.\"Out box\"", Outbox::table);
    readOrRefused("order.{id}.*.#", text -> Renderer.of(text, (match, out) -> {}));
  }

  @Test
  void anyEncodedPasswordReachesTheDriverAsItWas() {
    for (int i = 0; i < TRIES; i++) {
      String password = damaged(random, "p@/:+& ?w").replace("\ud800", "");
      String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");

      assertThat(Driver.parseURL(JdbcUrl.from("postgres://me:" + encoded + "@db/shop"), null))
          .containsEntry("password", password)
          .containsEntry("PGHOST", "db");
    }
  }

  @Test
  void aDamagedTokenGrantsNothingElse() {
    Grant grant = Grant.of("a.#").withCursor("c");
    Renderer renderer = Renderer.of("#", (match, out) -> {});
    try (Catbird catbird = Catbird.create(new PGSimpleDataSource());
        Wire wire = Wire.create(catbird, renderer, new byte[32])) {
      String valid = wire.token(grant);
      for (int i = 0; i < 6 * TRIES; i++) {
        String token = i % 3 == 0 ? damaged(random, valid) : withDamagedJson(valid);
        try {
          assertThat(wire.verify(token)).as(token).isEqualTo(grant);
        } catch (InvalidTokenException e) {
          assertThat(e).hasMessageStartingWith("The token ").hasNoCause();
        }
      }
    }
  }

  private String withDamagedJson(String token) {
    String[] parts = token.split("\\.");
    int part = random.nextInt(2);
    String json = new String(Base64.getUrlDecoder().decode(parts[part]), UTF_8);
    String changed =
        random.nextBoolean()
            ? damaged(random, json)
            : json.replaceFirst(
                "\\d{10}|\"HS256\"",
                oneOf(
                    random,
                    List.of(
                        "" + Long.MAX_VALUE,
                        "1e999",
                        "{}",
                        "null",
                        "[".repeat(1400) + "]".repeat(1400))));
    parts[part] = Base64.getUrlEncoder().withoutPadding().encodeToString(changed.getBytes(UTF_8));
    return String.join(".", parts);
  }

  private void readOrRefused(String valid, Consumer<String> parser) {
    parser.accept(valid);
    for (int i = 0; i < TRIES; i++) {
      String text = damaged(random, valid);
      try {
        parser.accept(text);
      } catch (RuntimeException e) {
        assertThat(e)
            .as(text)
            .isExactlyInstanceOf(IllegalArgumentException.class)
            .hasMessageNotContaining(SECRET);
        assertThat(e.getStackTrace()[0].getClassName()).as(text).startsWith("dev.catbird.");
      }
    }
  }
}
