package dev.catbird.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.internal.Require;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Admits whoever has opened a URL with its random token. The token is swapped for a cookie, so that
 * it stays out of the address bar and of shared links.
 *
 * <p>Browsers send a cookie to every port of a host, and plain HTTP shows it to the network. So use
 * this on loopback or behind TLS, on a host whose other servers you trust.
 */
public final class TokenRule implements AccessRule {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Access access;
  private final String token = randomHex(24);
  // A name of its own, so that two dashboards on one host do not sign each other's visitors out.
  private final String cookie = "catbird-" + randomHex(4);

  private TokenRule(Access access) {
    this.access = access;
  }

  /** A rule with a new token, whose holders get this access. */
  public static TokenRule random(Access access) {
    return new TokenRule(Require.present("The access", access));
  }

  /** What to put after the dashboard's URL: {@code ?token=…}. It is a secret. */
  public String query() {
    return "?token=" + token;
  }

  /** This rule's access if the cookie holds the token, and otherwise {@link Access#NONE}. */
  @Override
  public Access accessOf(Request request) {
    return request.cookie(cookie).filter(this::isToken).isPresent() ? access : Access.NONE;
  }

  /** If the query holds the token, sets the cookie and redirects to the first page. */
  @Override
  public Optional<Response> signIn(Request request) {
    String mount = request.mountPath();
    return request
        .query("token")
        .filter(this::isToken)
        .map(
            given ->
                "%s=%s; Path=%s; HttpOnly; SameSite=Lax%s"
                    .formatted(
                        cookie,
                        token,
                        mount.isEmpty() ? "/" : mount,
                        request.isSecure() ? "; Secure" : ""))
        .map(header -> Response.redirect(mount + "/").withHeader("Set-Cookie", header));
  }

  private boolean isToken(String given) {
    return MessageDigest.isEqual(token.getBytes(UTF_8), given.getBytes(UTF_8));
  }

  private static String randomHex(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
