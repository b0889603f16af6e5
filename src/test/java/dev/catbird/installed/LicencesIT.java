package dev.catbird.installed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both jars hold other projects' code, and so must hold their licences and notices. */
class LicencesIT {
  private static final String CLI = "catbird.cli.jar";

  @ParameterizedTest
  @ValueSource(strings = {"catbird.jar", CLI})
  void aJarHasTheApacheLicenceAndCreditsFlyway(String jar) throws IOException {
    assertThat(text(jar, "META-INF/LICENSE")).contains("END OF TERMS AND CONDITIONS");
    assertThat(text(jar, "META-INF/NOTICE")).contains("Flyway", "Red Gate");
  }

  @Test
  void filesOfOneNameAreAllKeptInTheCommandLinesJar() throws IOException {
    assertThat(text(CLI, "META-INF/LICENSE")).contains("PostgreSQL Global Development Group");
    assertThat(text(CLI, "META-INF/LICENSE.txt")).contains("QOS.ch", "Gil Tene");
    assertThat(text(CLI, "META-INF/NOTICE")).contains("Jackson", "Micrometer");
    assertThat(text(CLI, "META-INF/NOTICE.txt")).contains("Commons Pool", "Commons Text");
    assertThat(text(CLI, "META-INF/THIRD-PARTY.txt")).contains("Logback", "Jedis");
  }

  private static String text(String jarProperty, String entry) throws IOException {
    try (ZipFile jar = new ZipFile(System.getProperty(jarProperty))) {
      assertThat(jar.getEntry(entry)).as(entry).isNotNull();
      return new String(jar.getInputStream(jar.getEntry(entry)).readAllBytes(), UTF_8);
    }
  }
}
