package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LogLineTest {
  private static final String SECRET = "a \"long\" secret";

  @Test
  void jsonLineHoldsTheErrorAndNoSecret() throws IOException {
    String line = layOut(Logging.Format.JSON);

    assertThat(line).hasLineCount(1).doesNotContain("secret", "hunter2");
    JsonNode json = new ObjectMapper().readTree(line);
    assertThat(json.get("level").asText()).isEqualTo("WARN");
    assertThat(json.get("message").asText()).isEqualTo("Sent ***\n\u001b[2J");
    assertThat(json.get("error").asText()).contains("IOException: redis://:***@cache");
  }

  @Test
  void messageCannotForgeALineOfText() {
    assertThat(layOut(Logging.Format.TEXT))
        .contains("WARN  Sent ***\\n\\u001b[2J\n")
        .doesNotContain("secret", "hunter2");
  }

  private static String layOut(Logging.Format format) {
    Secrets secrets = new Secrets();
    secrets.add(SECRET);
    return new Logback.Line(secrets, format)
        .doLayout(
            new LoggingEvent(
                "",
                new LoggerContext().getLogger("test"),
                Level.WARN,
                "Sent {}\n\u001b[2J",
                new IOException("redis://:hunter2@cache"),
                new Object[] {SECRET}));
  }
}
