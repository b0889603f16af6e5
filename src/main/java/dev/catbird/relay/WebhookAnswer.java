package dev.catbird.relay;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.PermanentFailureException;
import java.math.BigInteger;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;

/** What a webhook's answer means for the event. */
final class WebhookAnswer {
  /** Client errors that are about the receiver or the moment, and would meet every event alike. */
  private static final Set<Integer> RETRIED =
      Set.of(401, 402, 403, 404, 405, 407, 408, 409, 421, 423, 425, 426, 429);

  private static final BigInteger LONGEST_SECONDS = BigInteger.valueOf(24 * 3600);

  private WebhookAnswer() {}

  static void check(HttpResponse<?> response) {
    int status = response.statusCode();
    if (status / 100 == 2) {
      return;
    }
    String text =
        "The webhook answered "
            + status
            + (status / 100 == 3 ? ", and redirects are not followed." : ".");
    if (status / 100 == 4 && !RETRIED.contains(status)) {
      throw new PermanentFailureException(text);
    }
    throw retryAfter(response.headers())
        .<CatbirdException>map(delay -> new RetryAfterException(text, delay))
        .orElseGet(() -> new CatbirdException(text));
  }

  private static Optional<Duration> retryAfter(HttpHeaders headers) {
    // A date is on the receiver's clock, so it is counted from the receiver's own.
    Instant now = headers.firstValue("Date").flatMap(WebhookAnswer::date).orElseGet(Instant::now);
    return headers
        .firstValue("Retry-After")
        .flatMap(
            value ->
                value.matches("\\d{1,30}")
                    ? Optional.of(new BigInteger(value))
                    : date(value)
                        .map(at -> BigInteger.valueOf(at.getEpochSecond() - now.getEpochSecond())))
        .map(seconds -> seconds.max(BigInteger.ZERO).min(LONGEST_SECONDS))
        .map(seconds -> Duration.ofSeconds(seconds.longValue()));
  }

  private static Optional<Instant> date(String text) {
    try {
      return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
