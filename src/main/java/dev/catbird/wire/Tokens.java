package dev.catbird.wire;

import com.auth0.jwt.JWT;
import com.auth0.jwt.JWTVerifier;
import com.auth0.jwt.algorithms.Algorithm;
import com.auth0.jwt.exceptions.JWTVerificationException;
import com.auth0.jwt.exceptions.SignatureVerificationException;
import com.auth0.jwt.exceptions.TokenExpiredException;
import com.auth0.jwt.interfaces.DecodedJWT;
import dev.catbird.error.internal.Require;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Grants as JSON Web Tokens, signed with HMAC-SHA256. */
final class Tokens {
  private static final int MIN_SECRET_BYTES = 32;

  /** A token travels in a URL, and servers allow about 8 KiB for that and all headers. */
  private static final int MAX_LENGTH = 4096;

  /** Keeps other tokens that were signed with the same secret from being taken for these. */
  private static final String AUDIENCE = "catbird-wire";

  private static final String TOPICS = "topics";
  private static final String CURSOR = "cursor";

  private final Algorithm signer;
  private final List<JWTVerifier> verifiers;
  private final Clock clock;

  record Verified(Grant grant, Instant expiry) {}

  /** The first secret signs. */
  Tokens(List<byte[]> secrets, Clock clock) {
    this.signer = Algorithm.HMAC256(secrets.get(0));
    this.verifiers = secrets.stream().map(secret -> verifier(secret, clock)).toList();
    this.clock = clock;
  }

  static byte[] secret(byte[] secret) {
    if (Require.present("The secret", secret).length < MIN_SECRET_BYTES) {
      throw new IllegalArgumentException(
          ("The secret is %d bytes and must be at least %d, or it could be guessed from a token."
                  + " \"openssl rand -base64 32\" makes one.")
              .formatted(secret.length, MIN_SECRET_BYTES));
    }
    return secret.clone();
  }

  static Duration lifetime(Duration lifetime) {
    return Require.atLeast("A token's lifetime", lifetime, Duration.ofSeconds(1));
  }

  String sign(Grant grant, Duration lifetime) {
    var claims =
        JWT.create()
            .withAudience(AUDIENCE)
            .withExpiresAt(clock.instant().plus(lifetime))
            .withClaim(TOPICS, Require.present("The grant", grant).topics());
    grant.cursor().ifPresent(cursor -> claims.withClaim(CURSOR, cursor));
    String token = claims.sign(signer);
    if (token.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "The token would be %d characters and the limit is %d. Grant fewer, wider patterns."
              .formatted(token.length(), MAX_LENGTH));
    }
    return token;
  }

  Verified verify(String token) {
    if (Require.present("The token", token).length() > MAX_LENGTH) {
      throw malformed();
    }
    for (JWTVerifier verifier : verifiers) {
      try {
        return read(verifier.verify(token));
      } catch (SignatureVerificationException e) {
        // The next secret may be the one.
      } catch (TokenExpiredException e) {
        throw new InvalidTokenException("The token has expired. Load the page again.");
      } catch (JWTVerificationException | IllegalArgumentException | NullPointerException e) {
        // The library throws the last for a part that is the JSON "null". Causes quote the token.
        throw malformed();
      }
    }
    throw new InvalidTokenException("The token was not signed with a secret that is accepted.");
  }

  private static Verified read(DecodedJWT token) {
    Grant grant = Grant.of(token.getClaim(TOPICS).asArray(String.class));
    String cursor = token.getClaim(CURSOR).asString();
    return new Verified(
        cursor == null ? grant : grant.withCursor(cursor),
        Require.present("The expiry", token.getExpiresAtAsInstant()));
  }

  private static JWTVerifier verifier(byte[] secret, Clock clock) {
    var checks = JWT.require(Algorithm.HMAC256(secret)).withAudience(AUDIENCE);
    return ((JWTVerifier.BaseVerification) checks).build(clock);
  }

  private static InvalidTokenException malformed() {
    return new InvalidTokenException("The token is missing, or is not one that Wire.token made.");
  }
}
