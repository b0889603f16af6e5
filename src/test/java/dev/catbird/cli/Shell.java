package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.support.Wait;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/** Runs the command line in this process, with streams and an environment of its own. */
final class Shell {
  record Result(int exit, String out, String err) {
    /** Standard output, once the command is known to have succeeded. */
    String ok() {
      assertThat(exit).as(err).isZero();
      return out;
    }

    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(ok());
    }

    /** Standard error, once the command is known to have failed in this way and without a trace. */
    String failed(Exit expected) {
      assertThat(exit).as(out + err).isEqualTo(expected.code());
      assertThat(err).doesNotContain("\tat ", "    at ");
      return err;
    }
  }

  /** A command on another thread. Closing stands for SIGTERM. */
  record Running(StringWriter out, StringWriter err, Stop stop, CompletableFuture<Result> result)
      implements AutoCloseable {
    /** Waits for a line on either stream, and gives the pattern's first group. */
    String await(String pattern) {
      Wait.until(() -> result.isDone() || find(pattern).isPresent());
      return find(pattern).orElseThrow(() -> new AssertionError("It ended with: " + out + err));
    }

    private Optional<String> find(String pattern) {
      return Pattern.compile(pattern)
          .matcher("" + out + err)
          .results()
          .findFirst()
          .map(m -> m.group(1));
    }

    @Override
    public void close() {
      stop.request();
      result.join();
    }
  }

  final Map<String, String> environment = new HashMap<>();
  final List<String> logSettings = new CopyOnWriteArrayList<>();
  private String input = "";
  private boolean interactive;

  Shell() {}

  Shell(String databaseUrl) {
    environment.put("DATABASE_URL", databaseUrl);
  }

  Shell piping(String text) {
    input = text;
    interactive = false;
    return this;
  }

  Shell typing(String text) {
    input = text;
    interactive = true;
    return this;
  }

  Result run(String... args) {
    return start(args).result().join();
  }

  Running start(String... args) {
    Running running =
        new Running(new StringWriter(), new StringWriter(), new Stop(), new CompletableFuture<>());
    Cli cli = new Cli(host(running.out(), running.err(), running.stop()));
    running
        .result()
        .completeAsync(
            () -> new Result(cli.execute(args), "" + running.out(), "" + running.err()),
            task -> new Thread(task).start());
    return running;
  }

  Host host(StringWriter out, StringWriter err, Stop stop) {
    return new Host(
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            interactive),
        Map.copyOf(environment),
        new Secrets(),
        stop,
        (level, format) -> logSettings.add(level + " " + format));
  }

  /** A loopback port that was free a moment ago. */
  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
