package dev.catbird.bench;

import dev.catbird.relay.KafkaPublisher;
import dev.catbird.relay.Publisher;
import dev.catbird.relay.RedisPublisher;
import dev.catbird.support.KafkaBroker;
import dev.catbird.support.RedisServer;
import dev.catbird.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import redis.clients.jedis.Jedis;

/** How fast a full outbox gets to Kafka and to Redis. */
final class RelayBacklog implements Measure {
  private static final int EVENTS = Options.scaled(500_000);
  private static final int CALIBRATION_EVENTS = Options.scaled(200_000);
  private static final int AGGREGATES = 10_000;
  private static final int PARTITIONS = 3;
  private static final double TARGET = 2;
  private static final List<Integer> BATCH_SIZES = List.of(2048, 16_384);

  /** Where a run's events go, under a name of its own. */
  private interface Sink {
    Publisher open(String name) throws Exception;

    long countAndDelete(String name) throws Exception;
  }

  @Override
  public String id() {
    return "relay";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Path directory = Files.createTempDirectory("redis");
    try (Server server = BenchOutbox.startServer()) {
      List<Row> rows = new ArrayList<>();
      try (KafkaBroker broker = new KafkaBroker();
          Admin admin = Admin.create(Map.of("bootstrap.servers", broker.servers()))) {
        rows.addAll(rows(arena, server, "Kafka", kafka(broker, admin)));
      }
      try (RedisServer redis = new RedisServer(directory)) {
        rows.addAll(rows(arena, server, "Redis", redis(redis)));
      }
      return rows;
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  /** The peer reads a backlog from the WAL, or once, when it first starts, from the table. */
  private static List<Row> rows(Arena arena, Server server, String name, Sink sink)
      throws Exception {
    String title = "relay %d events to %s".formatted(EVENTS, name);
    Progress.log("%s", title);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    for (boolean snapshot : List.of(false, true)) {
      Debezium.Tuning best =
          Rounds.calibrate(
              Debezium.NAME,
              Unit.PER_SECOND,
              BATCH_SIZES.stream().map(size -> new Debezium.Tuning(snapshot, size, 5)).toList(),
              tuning ->
                  rate(server, sink, CALIBRATION_EVENTS, table -> new Debezium(table, tuning)));
      trials.put(
          Debezium.NAME + " with " + best,
          () -> new double[] {rate(server, sink, EVENTS, table -> new Debezium(table, best))});
    }
    List<String> peers = List.copyOf(trials.keySet());
    trials.put(Row.CATBIRD, () -> new double[] {rate(server, sink, EVENTS, BenchOutbox::relay)});
    Progress.log(
        "warm-up, Catbird: %,.0f/s", rate(server, sink, CALIBRATION_EVENTS, BenchOutbox::relay));
    Map<String, Series> results = arena.rounds().run(Unit.PER_SECOND, trials);
    return peers.stream()
        .map(
            peer ->
                Row.against(title, Unit.PER_SECOND, results, Row.CATBIRD, peer, TARGET, List.of()))
        .toList();
  }

  private static double rate(
      Server server, Sink sink, int events, Function<BenchOutbox, OutboxReader> contender)
      throws Exception {
    String name = UUID.randomUUID().toString();
    double rate;
    try (BenchOutbox outbox = new BenchOutbox(server, false)) {
      server.execute(
          "CREATE PUBLICATION %s FOR TABLE %s".formatted(outbox.publication(), outbox.table()));
      try (OutboxReader reader = contender.apply(outbox)) {
        reader.prepare();
        outbox.fill(events, AGGREGATES);
        long start = reader.start(sink.open(name));
        rate = Run.perSecond(events, start, reader.await(events));
      }
    }
    long stored = sink.countAndDelete(name);
    if (stored != events) {
      throw new IllegalStateException("The sink has %d events of %d.".formatted(stored, events));
    }
    return rate;
  }

  private static Sink kafka(KafkaBroker broker, Admin admin) {
    return new Sink() {
      @Override
      public Publisher open(String topic) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1))).all().get();
        Wait.until(() -> admin.listTopics().names().get().contains(topic));
        // Answers once the partitions have their leader.
        count(topic);
        return KafkaPublisher.to(broker.servers(), topic);
      }

      @Override
      public long countAndDelete(String topic) throws Exception {
        long count = count(topic);
        admin.deleteTopics(List.of(topic)).all().get();
        return count;
      }

      private long count(String topic) throws Exception {
        Map<TopicPartition, OffsetSpec> ends =
            IntStream.range(0, PARTITIONS)
                .boxed()
                .collect(
                    Collectors.toMap(i -> new TopicPartition(topic, i), i -> OffsetSpec.latest()));
        return admin.listOffsets(ends).all().get().values().stream()
            .mapToLong(end -> end.offset())
            .sum();
      }
    };
  }

  private static Sink redis(RedisServer server) {
    return new Sink() {
      @Override
      public Publisher open(String stream) {
        return RedisPublisher.to(server.url(), stream);
      }

      @Override
      public long countAndDelete(String stream) {
        try (Jedis client = server.connect()) {
          long count = client.xlen(stream);
          client.del(stream);
          return count;
        }
      }
    };
  }
}
