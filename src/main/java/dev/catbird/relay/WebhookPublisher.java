package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.error.CatbirdException;
import dev.catbird.error.internal.Require;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Posts each event as JSON, with the headers of the Standard Webhooks specification. It follows no
 * redirect. {@code with…} returns a changed copy.
 */
public final class WebhookPublisher implements Publisher {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern RESERVED = Pattern.compile("(?i)webhook-.*|transfer-encoding");

  private final HttpRequest.Builder template;
  private final Duration timeout;
  private final @Nullable WebhookSignature signature;
  private @Nullable HttpClient client;

  private WebhookPublisher(
      HttpRequest.Builder template, Duration timeout, @Nullable WebhookSignature signature) {
    this.template = template;
    this.timeout = timeout;
    this.signature = signature;
  }

  /** Posts to an {@code http} or {@code https} URL. No error or log quotes it. */
  public static WebhookPublisher to(String url) {
    try {
      URI uri = new URI(Require.present("The webhook's URL", url));
      if (uri.getUserInfo() == null && uri.getPort() <= 65_535) {
        return new WebhookPublisher(
            HttpRequest.newBuilder(uri)
                .header("Content-Type", "application/json")
                .header("User-Agent", "Catbird"),
            Duration.ofSeconds(10),
            null);
      }
    } catch (URISyntaxException | IllegalArgumentException e) {
      // Reported below without this cause, which quotes the URL.
    }
    throw new IllegalArgumentException(
        "The webhook's URL must be like https://host/path, with no underscore in the host. Put credentials in an Authorization header.");
  }

  /**
   * Signs each request. The key is the Base64 after {@code whsec_}, or the UTF-8 of a secret
   * without that prefix.
   */
  public WebhookPublisher withSecret(String secret) {
    return new WebhookPublisher(template, timeout, new WebhookSignature(secret));
  }

  /** How long a request may take, from connecting to the answer: 10 seconds by default. */
  public WebhookPublisher withTimeout(Duration timeout) {
    Require.atLeast("The webhook's timeout", timeout, Duration.ofMillis(1));
    return new WebhookPublisher(template, timeout, signature);
  }

  /** Sends a header with every request, such as {@code Authorization}. */
  public WebhookPublisher withHeader(String name, String value) {
    Require.present("The header's value", value);
    // The client would send other characters as "?".
    if (!RESERVED.matcher(Require.name("A header's name", name)).matches()
        && US_ASCII.newEncoder().canEncode(value)) {
      try {
        return new WebhookPublisher(template.copy().setHeader(name, value), timeout, signature);
      } catch (IllegalArgumentException e) {
        // Reported below without this cause, which quotes the value.
      }
    }
    throw new IllegalArgumentException(
        "The header \"%s\" is reserved, or its name or value has a character that HTTP forbids."
            .formatted(name));
  }

  /**
   * Returns on a 2xx answer, and otherwise throws. A 4xx that is about the event makes it a dead
   * letter at once. Any other failure is retried, and {@code Retry-After} is honoured.
   */
  @Override
  public void publish(Event event) throws IOException, InterruptedException {
    byte[] body = body(event);
    String id = event.id().toString();
    String timestamp = Long.toString(Instant.now().getEpochSecond());
    HttpRequest.Builder request =
        template
            .copy()
            .timeout(timeout)
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    if (signature != null) {
      request.header("webhook-signature", signature.of(id, timestamp, body));
    }
    try {
      WebhookAnswer.check(client().send(request.build(), head -> new UnreadBody(timeout)));
    } catch (IOException e) {
      throw new CatbirdException("The webhook did not answer: " + e, e);
    }
  }

  // Made when first needed, since it starts a thread. HTTP/1.1, because on a plain connection the
  // client asks for an upgrade that some servers refuse.
  private synchronized HttpClient client() {
    if (client == null) {
      client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }
    return client;
  }

  private static byte[] body(Event event) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(event.payload().length() + 256);
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeStringField("event_id", event.id().toString());
      json.writeStringField("aggregate_type", event.aggregateType());
      json.writeStringField("aggregate_id", event.aggregateId());
      json.writeStringField("event_type", event.type());
      json.writeStringField("created_at", event.createdAt().toString());
      json.writeObjectField("headers", event.headers());
      json.writeFieldName("payload");
      json.writeRawValue(event.payload());
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }
}
