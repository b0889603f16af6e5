package dev.catbird.support;

import dev.catbird.cli.JdbcUrl;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.testcontainers.postgresql.PostgreSQLContainer;
import org.testcontainers.utility.DockerImageName;

/**
 * The one server that a test JVM shares: that named by {@code CATBIRD_TEST_DATABASE_URL}, a
 * container of the image named by {@code CATBIRD_TEST_CONTAINER}, or else an embedded one. The last
 * two stop by themselves when the JVM ends.
 */
public final class TestServer {
  private static final String MAX_CONNECTIONS = "300";
  private static final String JDBC_URL = start();

  private TestServer() {}

  /** The server's JDBC URL, with the user and password in it. */
  public static String jdbcUrl() {
    return JDBC_URL;
  }

  /** The URL of the same database, reached through something that listens on a loopback port. */
  public static String jdbcUrlVia(int port, String parameters) {
    String url = JDBC_URL.replaceFirst("//[^/]*/", "//127.0.0.1:" + port + "/");
    return url + (url.contains("?") ? "&" : "?") + parameters;
  }

  private static String start() {
    String url = System.getenv().getOrDefault("CATBIRD_TEST_DATABASE_URL", "");
    if (!url.isBlank()) {
      return JdbcUrl.from(url);
    }
    String image = System.getenv().getOrDefault("CATBIRD_TEST_CONTAINER", "");
    return image.isBlank() ? startEmbedded() : startContainer(image);
  }

  private static String startEmbedded() {
    try {
      return EmbeddedPostgres.builder()
          .setServerConfig("max_connections", MAX_CONNECTIONS)
          .start()
          .getJdbcUrl("postgres", "postgres");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String startContainer(String image) {
    PostgreSQLContainer container =
        new PostgreSQLContainer(DockerImageName.parse(image).asCompatibleSubstituteFor("postgres"))
            .withCommand("postgres", "-c", "fsync=off", "-c", "max_connections=" + MAX_CONNECTIONS)
            .withUsername("postgres")
            .withPassword("postgres")
            .withUrlParam("user", "postgres")
            .withUrlParam("password", "postgres");
    container.start();
    return container.getJdbcUrl();
  }
}
