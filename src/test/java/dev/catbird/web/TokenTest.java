package dev.catbird.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.auth0.jwt.JWT;
import com.auth0.jwt.algorithms.Algorithm;
import dev.catbird.Catbird;
import dev.catbird.wire.Grant;
import dev.catbird.wire.InvalidTokenException;
import dev.catbird.wire.Wire;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class TokenTest extends WireFixture {
  private static final byte[] NEWER = "fedcba9876543210fedcba9876543210".getBytes(UTF_8);

  private final Catbird unconnected = Catbird.create(new PGSimpleDataSource());
  private final Wire issuer = builder(unconnected, PAYLOADS).build();

  @Test
  void aTokenCarriesItsGrantUntilItExpires() {
    Grant grant = Grant.of("note.é.*", "a.#").withCursor("tray \"1\"");
    String token =
        builder(unconnected, PAYLOADS).withTokenLifetime(ofMinutes(1)).build().token(grant);

    now = now.plusSeconds(59);
    assertThat(token).matches("[\\w.-]+");
    assertThat(issuer.verify(token)).isEqualTo(grant);
    assertThat(issuer.verify(issuer.token(NOTES)).cursor()).isEmpty();
    now = now.plusSeconds(1);
    assertThatThrownBy(() -> issuer.verify(token)).hasMessageContaining("expired");
  }

  @Test
  void secretsCanBeRotated() {
    String old = issuer.token(NOTES);
    Wire during = Wire.builder(unconnected, PAYLOADS, NEWER).withAcceptedSecret(SECRET).build();
    Wire after = Wire.create(unconnected, PAYLOADS, NEWER);

    assertThat(during.verify(old)).isEqualTo(NOTES);
    assertThat(after.verify(during.token(NOTES))).isEqualTo(NOTES);
    assertThatThrownBy(() -> after.verify(old)).isInstanceOf(InvalidTokenException.class);
  }

  @Test
  void aShortSecretIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Wire.create(unconnected, PAYLOADS, new byte[31]))
        .withMessageContaining("at least 32");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder(unconnected, PAYLOADS).withAcceptedSecret(new byte[0]));
  }

  @Test
  void aTokenThatWasNotMadeHereIsRefused() {
    String[] narrow = issuer.token(NOTES).split("\\.");
    String[] wide = issuer.token(Grant.of("#")).split("\\.");
    var claims = JWT.create().withClaim("topics", List.of("#")).withExpiresAt(now.plusSeconds(60));
    String forAnotherUse = claims.sign(Algorithm.HMAC256(SECRET));
    String unsigned = claims.withAudience("catbird-wire").sign(Algorithm.none());

    assertThat(
            List.of(
                narrow[0] + "." + wide[1] + "." + narrow[2],
                narrow[0] + "." + narrow[1] + ".",
                narrow[0] + "." + narrow[1] + ".!",
                forAnotherUse,
                unsigned,
                "",
                "..",
                "bnVsbA.bnVsbA.",
                "W10.W10.",
                "x".repeat(5000)))
        .allSatisfy(
            token ->
                assertThatThrownBy(() -> issuer.verify(token))
                    .isInstanceOf(InvalidTokenException.class));
  }

  @Test
  void aGrantOfNoTopicsOrOfTooManyIsRefused() {
    String[] many =
        IntStream.range(0, 100).mapToObj(n -> "x".repeat(50) + n).toArray(String[]::new);

    assertThatIllegalArgumentException().isThrownBy(Grant::of);
    assertThatIllegalArgumentException().isThrownBy(() -> Grant.of("a.#.b"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> issuer.token(Grant.of(many)))
        .withMessageContaining("4096");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "#", "a.b", "a.#", "", "a b"})
  void aSegmentCannotWidenAPattern(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Grant.segment(text));
  }
}
