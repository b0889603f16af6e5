package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.WebServer;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Input far past each limit is refused, with its cause, by a JVM that could not hold it. */
class SmallHeapTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void inputPastEachLimitIsRefusedQuickly(@TempDir Path folder) throws InterruptedException {
    db.catbird();
    ChildJvm child =
        db.closeLater(
            ChildJvm.start(
                Map.of("_JAVA_OPTIONS", "-Xmx64m"), Child.class, db.schema(), folder.toString()));

    assertThat(child.awaitExit()).as(() -> String.join("\n", child.lines())).isZero();
    assertThat(child.lines()).contains("All were refused.");
  }

  /** Fails on the first input that is not refused. */
  public static final class Child {
    private static final int MIB = 1 << 20;
    private static final String DEEP = "[".repeat(MIB / 2) + "]".repeat(MIB / 2);

    public static void main(String[] arguments) throws Exception {
      assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(64L * MIB);
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(System.getenv("DATABASE_URL"));
      try (Catbird catbird = Catbird.builder(source).withSchema(arguments[0]).build();
          Connection sql = source.getConnection()) {
        sql.setSchema(arguments[0]);
        files(Path.of(arguments[1], "input"));
        java(catbird);
        sql(sql);
        web(catbird);
      }
      System.out.println("All were refused.");
    }

    private static void files(Path file) throws Exception {
      StringBuilder laughs = new StringBuilder("a0: &a0 [x, x]\n");
      for (int i = 1; i < 25; i++) {
        laughs.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(i, i - 1));
      }
      String brokers =
          "source: {dsn: 'postgres:///shop'}\npublishers: [{type: kafka, brokers: [&b %s%s]}]";
      refused("aliases", () -> yaml(file, laughs.toString()));
      refused(
          "aliases", () -> yaml(file, brokers.formatted("x".repeat(30_000), ", *b".repeat(9000))));
      refused("10,000", () -> yaml(file, "[" + "a,".repeat(500_000) + "]"));
      refused("32 KiB", () -> yaml(file, "source: {dsn: " + "a".repeat(1_000_000) + "}"));
      refused("Nesting", () -> yaml(file, DEEP));
      refused("nesting", () -> new Shell().run("publish", "a", "--file=" + file).err());
      refused("Nesting", () -> yaml(file, "- ".repeat(500_000)));
      try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
        sparse.setLength(256L * MIB);
      }
      refused("1 MiB", () -> new Shell().run("validate-config", "--config=" + file).err());
      refused("8 MiB", () -> new Shell().run("publish", "a", "--file=" + file).err());
    }

    private static void java(Catbird catbird) {
      String huge = "a.".repeat(MIB);
      List<Object> endless = new ArrayList<>();
      endless.add(endless);
      refused("nesting", () -> Json.of(DEEP));
      refused("limit", () -> Json.of("1".repeat(MIB)));
      refused("nesting", () -> catbird.publish("a", endless));
      refused("8 MiB", () -> catbird.publish("a", Collections.nCopies(100_000, huge)));
      refused("255", () -> catbird.publish(huge, 1));
      refused("255", () -> catbird.readAfter(0, 1, huge));
      refused("patterns", () -> catbird.readAfter(0, 1, "#,".repeat(100_000).split(",")));
      refused("1024", () -> NewMessage.of("a", 1).withKey(huge));
      refused("16384", () -> NewMessage.of("a", 1).withHeader("h", huge));
      refused(
          "255",
          () ->
              Schedule.cron(
                  "s", huge, ZoneOffset.UTC, Queue.named("q").jobType("t", String.class).job("")));
    }

    private static void sql(Connection sql) {
      Map.of(
              "8 MiB", "'a', to_json(repeat('x', 9000000))",
              "nested", "'a', (repeat('[', 3000) || repeat(']', 3000))::json",
              "255", "repeat('a.', 1000000) || 'a'",
              "1024", "'a', key => repeat('k', 1000000)",
              "16 KiB", "'a', headers => json_build_object('h', repeat('v', 1000000))")
          .forEach(
              (cause, given) ->
                  refused(
                      cause,
                      () ->
                          Sql.query(sql, Long.class, "SELECT id FROM cb_publish(" + given + ")")));
    }

    private static void web(Catbird catbird) throws Exception {
      try (Wire wire = Wire.create(catbird, Renderer.of("#", (match, out) -> {}), new byte[32]);
          WebServer server = WebServer.start(WebServer.Kind.JDK, "", wire)) {
        refused("not one that", () -> wire.verify("a.".repeat(MIB)));
        refused("413", () -> post(server.url("/poll"), new byte[300 << 10]));
      }
    }

    private static int post(String url, byte[] form) throws IOException {
      HttpURLConnection request = (HttpURLConnection) URI.create(url).toURL().openConnection();
      request.setDoOutput(true);
      request.getOutputStream().write(form);
      return request.getResponseCode();
    }

    private static String yaml(Path file, String text) throws IOException {
      Files.writeString(file, text);
      return new Shell().run("validate-config", "--config=" + file).failed(Exit.CONFIG);
    }

    // Processor time, which a busy machine does not stretch.
    private static void refused(String cause, Callable<Object> input) {
      Duration before = used();
      String outcome;
      try {
        outcome = String.valueOf(input.call());
      } catch (Exception e) {
        outcome = e.getCause() instanceof SQLException sql ? sql.getMessage() : e.getMessage();
      }
      assertThat(outcome).contains(cause).hasSizeLessThan(2000);
      assertThat(used().minus(before)).as(cause).isLessThan(Duration.ofSeconds(20));
    }

    private static Duration used() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
  }
}
