import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.Objects;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A sample webhook receiver that checks each signature and prints each event. It answers 503 to an
 * event with "fail-me" in it, to show retries and dead letters. It needs only a JDK:
 *
 * <pre>WEBHOOK_SECRET=... java Receiver.java HOST PORT</pre>
 */
public final class Receiver {
  private static final long TOLERANCE_SECONDS = 300;
  private static final int MAX_BODY_BYTES = 16 << 20;
  private static final String SECRET =
      Objects.requireNonNull(System.getenv("WEBHOOK_SECRET"), "Set WEBHOOK_SECRET.");

  public static void main(String[] args) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(args[0], Integer.parseInt(args[1])), 0);
    server.createContext("/events", Receiver::receive);
    server.start();
    System.out.println("Listening on port " + server.getAddress().getPort());
  }

  private static void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readNBytes(MAX_BODY_BYTES), UTF_8);
      int status = body.contains("fail-me") ? 503 : 204;
      if (!isSigned(exchange.getRequestHeaders(), body)) {
        status = 401;
      }
      System.out.println(status + " " + body.replaceAll("\\p{Cc}", " "));
      exchange.sendResponseHeaders(status, -1);
    }
  }

  private static boolean isSigned(Headers headers, String body) {
    String time = Objects.toString(headers.getFirst("webhook-timestamp"), "");
    if (!time.matches("\\d{1,12}")
        || Math.abs(Instant.now().getEpochSecond() - Long.parseLong(time)) > TOLERANCE_SECONDS) {
      return false;
    }
    byte[] expected = sign(headers.getFirst("webhook-id") + "." + time + "." + body);
    return Stream.of(Objects.toString(headers.getFirst("webhook-signature"), "").split(" "))
        .anyMatch(signature -> MessageDigest.isEqual(expected, signature.getBytes(UTF_8)));
  }

  private static byte[] sign(String content) {
    byte[] key =
        SECRET.startsWith("whsec_")
            ? Base64.getDecoder().decode(SECRET.substring("whsec_".length()))
            : SECRET.getBytes(UTF_8);
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      byte[] digest = mac.doFinal(content.getBytes(UTF_8));
      return ("v1," + Base64.getEncoder().encodeToString(digest)).getBytes(UTF_8);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
