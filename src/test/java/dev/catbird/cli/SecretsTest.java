package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
  private final Secrets secrets = new Secrets();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a-long-secret         | xa-long-secretx             | x***x
          hunter2               | hunter2 is not hunter21     | *** is not hunter21
          $1.*                  | refused "$1.*"              | refused "***"
          postgres              | database "postgres"         | database "postgres"
          swordfish             | key=swordfish, a="swordfish" | key=***, a="***"
          1                     | attempt 1 at 127.0.0.1      | attempt 1 at 127.0.0.1
          Bearer t0ken          | t0ken has expired           | *** has expired
          redis://:pw9x@cache   | AUTH pw9x failed            | AUTH *** failed
          ''                    | password="two words" user=a | password=*** user=a
          """)
  void secretIsMaskedWhereTheMaskDoesNotGiveItAway(String secret, String text, String shown) {
    secrets.add(secret);

    assertThat(secrets.hide(text)).isEqualTo(shown);
  }

  @Test
  void secretThatHoldsAnotherIsMaskedWhole() {
    secrets.add("https://example.org/hook");
    secrets.add("https://example.org/hook/t0ken");

    assertThat(secrets.hide("to https://example.org/hook/t0ken")).isEqualTo("to ***");
  }
}
