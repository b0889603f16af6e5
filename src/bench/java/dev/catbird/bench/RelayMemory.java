package dev.catbird.bench;

import dev.catbird.job.Backoff;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.RedisPublisher;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.relay.WebhookPublisher;
import dev.catbird.support.RedisServer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import redis.clients.jedis.Jedis;

/**
 * Whether a small heap takes in a million events while a webhook and Redis are both down, and
 * delivers them when Redis is back. It runs once.
 */
public final class RelayMemory implements Measure {
  private static final int HEAP_MEBIBYTES = 256;
  private static final int AGGREGATES = 10_000;

  @Override
  public String id() {
    return "relay-memory";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    int events = Options.scaled(1_000_000);
    Path directory = Files.createTempDirectory("redis");
    try (BenchOutbox outbox = new BenchOutbox(arena.server(), false);
        RedisServer redis = new RedisServer(directory)) {
      redis.kill();
      outbox.fill(events, AGGREGATES);
      Process relay = launch(outbox.schema(), redis);
      try {
        boolean met = outlasts(relay, outbox, redis, events);
        return List.of(
            new Row(
                "relay %d events past receivers that are down".formatted(events),
                Map.of(Row.CATBIRD, met ? "completes" : "failed"),
                "",
                HEAP_MEBIBYTES + " MiB heap",
                Row.verdict(met),
                List.of()));
      } finally {
        relay.destroyForcibly().waitFor();
      }
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  private static boolean outlasts(Process relay, BenchOutbox outbox, RedisServer redis, int events)
      throws Exception {
    Server server = outbox.schema().server();
    if (!reaches(relay, () -> server.query("SELECT max(id) FROM " + outbox.table()) == null)) {
      return false;
    }
    redis.start();
    try (Jedis client = redis.connect()) {
      return reaches(relay, () -> client.xlen("events") >= events);
    }
  }

  private static boolean reaches(Process relay, Callable<Boolean> goal) throws Exception {
    long deadline = System.nanoTime() + Duration.ofMinutes(10).toNanos();
    while (!goal.call()) {
      if (!relay.isAlive() || System.nanoTime() - deadline > 0) {
        return false;
      }
      Thread.sleep(200);
    }
    return true;
  }

  private static Process launch(Schema schema, RedisServer redis) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
            ChildProcess.javaCommand(
                List.of("-Xmx" + HEAP_MEBIBYTES + "m", "-XX:+ExitOnOutOfMemoryError"),
                RelayMemory.class.getName(),
                schema.name(),
                redis.url()));
    builder.environment().put("JDBC_URL", schema.server().jdbcUrl());
    // Every failed attempt is logged.
    return builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  /** The relay's process. */
  public static void main(String[] arguments) throws Exception {
    int closedPort;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = socket.getLocalPort();
    }
    Relay.builder(Address.of(System.getenv("JDBC_URL"), arguments[0]).openPool(10))
        .withSchema(arguments[0])
        .from(Outbox.table("outbox"))
        .route(Route.to("hook", WebhookPublisher.to("http://127.0.0.1:" + closedPort)))
        .route(
            Route.to(BenchOutbox.ROUTE, RedisPublisher.to(arguments[1], "events"))
                .withBackoff(Backoff.exponential(Duration.ofSeconds(1), Duration.ofSeconds(15))))
        .build()
        .start();
  }
}
