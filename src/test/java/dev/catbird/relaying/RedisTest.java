package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.relay.Event;
import dev.catbird.relay.RedisPublisher;
import dev.catbird.support.RedisServer;
import dev.catbird.support.Wait;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.StreamEntry;

@Tag("system")
class RedisTest extends RelayFixture {
  @TempDir Path directory;

  @Test
  void nothingIsLostWhenRedisIsKilled() throws Exception {
    RedisServer redis = start("--appendonly", "yes", "--appendfsync", "always");
    setUp(route("redis", RedisPublisher.to(redis.url(), "events"))).start();
    fill(20, 1, 300);
    Wait.until(() -> !arrivals(redis).isEmpty());

    redis.kill();
    fill(20, 301, 310);
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_job_errors") > 0);
    redis.start();

    Arrival.awaitAllInOrder(() -> arrivals(redis), 20, 310);
  }

  @Test
  void anEntryHasTheEventAndOneBadStreamFailsOnlyItsOwn() throws Exception {
    RedisServer redis = start("--requirepass", "p@ss");
    String url = "redis://:p%40ss@127.0.0.1:" + redis.port() + "/2";
    Event good = event("order");
    Event bad = event("taken");

    try (Jedis client = redis.connect();
        RedisPublisher publisher = RedisPublisher.to(url, "app:{aggregate_type}")) {
      client.auth("p@ss");
      client.select(2);
      client.set("app:taken", "not a stream");

      Map<Event, Exception> failures = publisher.publishAll(List.of(bad, good));

      assertThat(failures).containsOnlyKeys(bad);
      assertThat(failures.get(bad)).hasMessageContaining("WRONGTYPE");
      assertThat(client.xrange("app:order", "-", "+").get(0).getFields())
          .isEqualTo(
              Map.of(
                  "event_id", good.id().toString(),
                  "aggregate_type", "order",
                  "aggregate_id", "a\r\n1",
                  "event_type", "é",
                  "created_at", "1970-01-01T00:00:00Z",
                  "payload", "{\"n\": 1}",
                  "headers", "{\"trace\":\"t\"}"));
    }
  }

  @Test
  void aStreamIsTrimmedOnlyOnRequest() throws Exception {
    RedisServer redis = start();
    List<Event> events = Stream.generate(() -> event("order")).limit(1000).toList();

    try (Jedis client = redis.connect();
        RedisPublisher whole = RedisPublisher.to(redis.url(), "whole");
        RedisPublisher trimmed = RedisPublisher.to(redis.url(), "trimmed").withMaxLength(100)) {
      whole.publishAll(events);
      trimmed.publishAll(events);

      assertThat(client.xlen("whole")).isEqualTo(1000);
      assertThat(client.xlen("trimmed")).isBetween(100L, 300L);
    }
  }

  @Test
  void aConnectionToADemotedPrimaryIsNotUsedAgain() throws Exception {
    RedisServer redis = start();
    try (Jedis client = redis.connect();
        ServerSocket primary = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        RedisPublisher publisher = RedisPublisher.to(redis.url(), "events")) {
      publisher.publish(event("order"));
      String used =
          client
              .clientList()
              .lines()
              .filter(line -> line.contains("cmd=xadd"))
              .findFirst()
              .orElseThrow()
              .split("addr=")[0];
      client.replicaof("127.0.0.1", primary.getLocalPort());

      assertThatThrownBy(() -> publisher.publish(event("order"))).hasMessageContaining("READONLY");

      Wait.untilAsserted(() -> assertThat(client.clientList()).doesNotContain(used));
      client.replicaofNoOne();
      publisher.publish(event("order"));
      assertThat(client.xlen("events")).isEqualTo(2);
    }
  }

  @Test
  void noErrorQuotesThePassword() throws Exception {
    RedisServer redis = start("--requirepass", "right");
    try (RedisPublisher publisher =
        RedisPublisher.to("redis://:hush@127.0.0.1:" + redis.port(), "s")) {
      assertThatThrownBy(() -> publisher.publish(event("order")))
          .hasStackTraceContaining("WRONGPASS")
          .satisfies(WebhookTest::isDiscreet);
    }
    for (String url :
        List.of(
            "http://:hush@h",
            "redis://:hush@h/x",
            "redis://hush @h",
            "redis://:hush@h?protocol=9",
            "hush")) {
      assertThatThrownBy(() -> RedisPublisher.to(url, "s"))
          .hasMessageContaining("must be like")
          .satisfies(WebhookTest::isDiscreet);
    }
  }

  private RedisServer start(String... options) throws Exception {
    return db.closeLater(new RedisServer(directory, options));
  }

  private static Event event(String aggregateType) {
    return new Event(
        UUID.randomUUID(),
        aggregateType,
        "a\r\n1",
        "é",
        "{\"n\": 1}",
        Map.of("trace", "t"),
        Instant.EPOCH);
  }

  private static Collection<Arrival> arrivals(RedisServer redis) {
    try (Jedis client = redis.connect()) {
      return client.xrange("events", "-", "+").stream()
          .map(StreamEntry::getFields)
          .map(f -> Arrival.of(f.get("event_id"), f.get("aggregate_id"), f.get("payload")))
          .toList();
    }
  }
}
