package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the built jar, and the compose profile's sample receiver, as a user would. */
class QuickStartIT {
  private static final String JAR = System.getProperty("catbird.cli.jar");

  @TempDir Path folder;
  private final List<Process> started = new ArrayList<>();
  private QuickStart start;

  private record Program(Process process, Path log) {
    String await(String pattern) throws IOException {
      Pattern wanted = Pattern.compile(pattern);
      Wait.until(() -> !process.isAlive() || wanted.matcher(output()).find());
      Matcher found = wanted.matcher(output());
      assertThat(found.find()).as(output()).isTrue();
      return found.group(1);
    }

    String awaitExit(int code) throws IOException {
      Wait.until(() -> !process.isAlive());
      assertThat(process.exitValue()).as(output()).isEqualTo(code);
      return output();
    }

    String output() throws IOException {
      return Files.readString(log);
    }
  }

  @AfterEach
  void stop() throws SQLException {
    started.forEach(Process::destroyForcibly);
    start.close();
  }

  @Test
  void insertedRowReachesTheWebhook() throws Exception {
    start = new QuickStart();
    Program receiver =
        java("" + Path.of("deploy/Receiver.java").toAbsolutePath(), "127.0.0.1", "0");
    Program version = java("-jar", JAR, "version");
    Program malformed = java("-jar", JAR, "queues", "--url=postgres://me:hunter2/x@127.0.0.1/a");
    String receiverUrl = "http://127.0.0.1:" + receiver.await("Listening on port (\\d+)\n");
    Files.writeString(folder.resolve("config.yaml"), QuickStart.yaml(receiverUrl));

    assertThat(version.awaitExit(0))
        .isEqualTo("catbird %s%n", System.getProperty("catbird.version"));
    assertThat(malformed.awaitExit(2)).hasLineCount(1).doesNotContain("hunter2");
    assertThat(java("-jar", JAR, "setup", "--config=config.yaml").awaitExit(0)).hasLineCount(1);
    start.insert();
    Program relay = java("-jar", JAR, "run", "--config=config.yaml", "--log-level=debug");

    assertThat(receiver.await("(\\d{3} \\{.*)\n"))
        .startsWith("204 ")
        .contains("order.created", "{\"amount\": 100}");
    String monitor = "http://127.0.0.1:" + relay.await("on port (\\d+)\\.");
    Socket stalled = new Socket(InetAddress.getLoopbackAddress(), URI.create(monitor).getPort());
    stalled.getOutputStream().write("GET /hea".getBytes(UTF_8));
    Wait.untilAsserted(
        () ->
            assertThat(Hook.get(monitor + "/metrics").body())
                .contains(
                    "catbird_relay_published_total{outcome=\"success\",publisher=\"primary-webhook\"} 1"));
    assertThat(Hook.get(monitor + "/health").body()).contains("\"status\":\"UP\"");

    try (stalled) {
      stalled.setSoTimeout(30_000);
      assertThat(stalled.getInputStream().read())
          .as("a request that never ends is dropped")
          .isEqualTo(-1);
    }

    relay.process().destroy();
    String log = relay.awaitExit(0);
    assertThat(log).contains("Stopped.").doesNotContain(QuickStart.PASSWORD, "s3cret", "amount");
    for (String line : log.lines().toList()) {
      assertThat(new ObjectMapper().readTree(line).get("level").asText()).isIn("DEBUG", "INFO");
    }
  }

  private Program java(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Path log = Files.createTempFile(folder, "output", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(start.environment());
    Process process = builder.start();
    started.add(process);
    return new Program(process, log);
  }
}
