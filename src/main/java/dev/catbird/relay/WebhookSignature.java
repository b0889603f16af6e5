package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.internal.Require;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The symmetric signature of the Standard Webhooks specification. */
final class WebhookSignature {
  private static final String PREFIX = "whsec_";
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  WebhookSignature(String secret) {
    Require.present("The signing secret", secret);
    try {
      this.key =
          new SecretKeySpec(
              secret.startsWith(PREFIX)
                  ? Base64.getDecoder().decode(secret.substring(PREFIX.length()))
                  : secret.getBytes(UTF_8),
              ALGORITHM);
    } catch (IllegalArgumentException e) {
      // Without the cause, which quotes a character of the secret.
      throw new IllegalArgumentException(
          "The signing secret must not be empty, and what follows whsec_ must be Base64.");
    }
  }

  String of(String id, String timestamp, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }
}
