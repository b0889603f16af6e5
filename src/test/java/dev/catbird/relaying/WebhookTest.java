package dev.catbird.relaying;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.catbird.error.CatbirdException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.relay.Event;
import dev.catbird.relay.RetryAfterException;
import dev.catbird.relay.WebhookPublisher;
import dev.catbird.support.Wait;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookTest extends RelayFixture {
  private static final Event EVENT =
      new Event(
          UUID.randomUUID(),
          "or\"der",
          "a\r\nX-Evil: 1",
          "order.créé",
          "{\"n\": 1.10}",
          Map.of("trace", "t\n"),
          Instant.parse("2026-03-04T05:06:07Z"));

  private Receiver receiver;
  private WebhookPublisher webhook;

  @BeforeEach
  void listen() throws Exception {
    receiver = receiver();
    webhook = WebhookPublisher.to(receiver.url());
  }

  @ParameterizedTest
  @ValueSource(strings = {"whsec_c2l4dGVlbiBieXRlIGtleSBvciBtb3JlLi4u", "a plain sécret"})
  void theSpecificationsOwnLibraryAcceptsTheSignature(String secret) throws Exception {
    webhook.withSecret(secret).withHeader("Authorization", "Bearer t").publish(EVENT);

    Receiver.Request request = receiver.requests().get(0);
    HttpHeaders headers = HttpHeaders.of(request.headers(), (name, value) -> true);
    Webhook verifier =
        secret.startsWith("whsec_") ? new Webhook(secret) : new Webhook(secret.getBytes(UTF_8));
    verifier.verify(request.body(), headers);
    assertThatThrownBy(() -> verifier.verify(request.body() + " ", headers))
        .isInstanceOf(WebhookVerificationException.class);
    assertThat(headers.firstValue("webhook-id")).contains(EVENT.id().toString());
    assertThat(headers.firstValue("Authorization")).contains("Bearer t");
    assertThat(headers.firstValue("X-Evil")).isEmpty();
    assertThat(request.body())
        .isEqualTo(
            """
            {"event_id":"%s","aggregate_type":"or\\"der","aggregate_id":"a\\r\\nX-Evil: 1",\
            "event_type":"order.créé","created_at":"2026-03-04T05:06:07Z",\
            "headers":{"trace":"t\\n"},"payload":{"n": 1.10}}"""
                .formatted(EVENT.id()));
  }

  @Test
  void aStatusThatBlamesTheEventIsFinalAndAnyOtherIsRetried() {
    for (int status : new int[] {400, 410, 413, 415, 422}) {
      receiver.answer((request, exchange) -> status);
      assertThatThrownBy(() -> webhook.publish(EVENT))
          .isInstanceOf(PermanentFailureException.class)
          .hasMessageContaining("answered " + status);
    }
    for (int status :
        new int[] {
          301, 307, 401, 402, 403, 404, 405, 408, 409, 421, 423, 425, 426, 429, 500, 503
        }) {
      receiver.answer(
          (request, exchange) -> {
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            return status;
          });
      assertThatThrownBy(() -> webhook.publish(EVENT))
          .isExactlyInstanceOf(CatbirdException.class)
          .hasMessageContaining("answered " + status);
    }
    assertThat(receiver.requests()).extracting(Receiver.Request::path).containsOnly("/events");
  }

  @Test
  void retryAfterIsReadAsSecondsOrADateAndCappedAtADay() {
    String inAnHour =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            Instant.now().plusSeconds(3600).atOffset(ZoneOffset.UTC));

    assertThat(askedDelay("120")).isEqualTo(Duration.ofMinutes(2));
    assertThat(askedDelay("9".repeat(25))).isEqualTo(Duration.ofDays(1));
    assertThat(askedDelay(inAnHour)).isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
    assertThat(askedDelay("Sun, 06 Nov 1994 08:49:37 GMT")).isZero();
    answerRetryAfter("-1 or so");
    assertThatThrownBy(() -> webhook.publish(EVENT)).isExactlyInstanceOf(CatbirdException.class);
  }

  @Test
  void retryAfterIsCountedOnTheDatabasesClock() {
    answerRetryAfter("600");
    setUp(route("hook", webhook)).start();
    db.advanceClock(Duration.ofHours(5));

    insert("a1", 1);

    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_jobs WHERE attempts = 1") == 1);
    assertThat(db.queryLong("SELECT extract(epoch FROM due_at - cb_now())::bigint FROM cb_jobs"))
        .isBetween(540L, 600L);
    receiver.answer((request, exchange) -> 200);
    db.advanceClock(Duration.ofMinutes(10));
    awaitNothingLeft();
    assertThat(receiver.requests()).hasSize(2);
  }

  @Test
  void silenceTimesOutAndAnEndlessBodyIsCutOff() throws Exception {
    CountDownLatch never = new CountDownLatch(1);
    receiver.answer(
        (request, exchange) -> {
          never.await();
          return 200;
        });
    assertThatThrownBy(() -> webhook.withTimeout(Duration.ofMillis(200)).publish(EVENT))
        .hasMessageContaining("timed out");

    CountDownLatch cutOff = new CountDownLatch(1);
    receiver.answer(
        (request, exchange) -> {
          exchange.sendResponseHeaders(200, 0);
          try {
            while (true) {
              exchange.getResponseBody().write(new byte[4096]);
              Thread.sleep(1);
            }
          } finally {
            cutOff.countDown();
          }
        });
    webhook.withTimeout(Duration.ofSeconds(2)).publish(EVENT);
    Wait.until(() -> cutOff.getCount() == 0);
  }

  @Test
  void noErrorQuotesASecret() {
    receiver.stop();
    assertThatThrownBy(() -> WebhookPublisher.to(receiver.url() + "?key=hush").publish(EVENT))
        .hasMessageContaining("did not answer")
        .satisfies(WebhookTest::isDiscreet);
    for (String url : new String[] {"ftp://h/hush", "http://u:hush@h/", "http://h/ hush", "hush"}) {
      assertThatThrownBy(() -> WebhookPublisher.to(url)).satisfies(WebhookTest::isDiscreet);
    }
    assertThatThrownBy(() -> webhook.withHeader("A", "hush\n")).satisfies(WebhookTest::isDiscreet);
    assertThatThrownBy(() -> webhook.withSecret("whsec_hush!")).satisfies(WebhookTest::isDiscreet);
    assertThatThrownBy(() -> webhook.withSecret("")).hasMessageContaining("must not be empty");
    assertThatThrownBy(() -> webhook.withHeader("A", "hushé")).satisfies(WebhookTest::isDiscreet);
    assertThatThrownBy(() -> webhook.withHeader("Transfer-Encoding", "chunked"))
        .hasMessageContaining("reserved");
    assertThatThrownBy(() -> webhook.withHeader("Webhook-Id", "x"))
        .hasMessageContaining("reserved");
  }

  static void isDiscreet(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      assertThat(cause.toString()).doesNotContain("hush");
    }
  }

  private Duration askedDelay(String header) {
    answerRetryAfter(header);
    return assertThrows(RetryAfterException.class, () -> webhook.publish(EVENT)).delay();
  }

  private void answerRetryAfter(String header) {
    receiver.answer(
        (request, exchange) -> {
          exchange.getResponseHeaders().add("Retry-After", header);
          return 429;
        });
  }
}
