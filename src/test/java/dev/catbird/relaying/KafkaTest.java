package dev.catbird.relaying;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.relay.DeadLetter;
import dev.catbird.relay.Event;
import dev.catbird.relay.KafkaPublisher;
import dev.catbird.relay.Relay;
import dev.catbird.support.KafkaBroker;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class KafkaTest extends RelayFixture {
  private static final int PARTITIONS = 3;

  private static KafkaBroker broker;

  private final List<ConsumerRecord<String, String>> records = new ArrayList<>();
  private KafkaConsumer<String, String> consumer;

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new KafkaBroker();
  }

  @AfterAll
  static void stopBroker() throws Exception {
    broker.close();
  }

  @Test
  void eventsAreKeyedByAggregateAndSurviveTheBrokersRestart() throws Exception {
    setUp(route("kafka", publisher(Map.of()).withTimeout(Duration.ofSeconds(1)))).start();
    fill(30, 1, 200);
    Wait.until(() -> !arrivals().isEmpty());

    broker.stop();
    fill(30, 201, 210);
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_job_errors") > 0);
    broker.start();

    Arrival.awaitAllInOrder(this::arrivals, 30, 210);
    assertThat(records.stream().map(r -> r.key() + " " + r.partition()).distinct()).hasSize(30);
    assertThat(header(records.get(0), "event_type")).isEqualTo("order.changed");
    assertThat(header(records.get(0), "aggregate_type")).isEqualTo("order");
  }

  @Test
  void whatKafkaCannotTakeBecomesADeadLetterAndStopsNothingElse() throws Exception {
    Relay relay = setUp(route("kafka", publisher(Map.of("max.message.bytes", "20000"))));
    fill(2, 1, 2);
    db.execute(INSERT, "order", "a1", "past.the.client", '"' + "x".repeat(2 << 20) + '"');
    db.execute(INSERT, "order", "a2", "past.the.topic", '"' + "x".repeat(30_000) + '"');
    db.execute(INSERT, "no topic!", "a2", "unnamable", "1");
    db.execute(INSERT, "missing", "waits", "not.yet", "1");
    fill(2, 3, 4);

    relay.start();

    Arrival.awaitAllInOrder(this::arrivals, 2, 4);
    assertThat(awaitDeadLetters(relay, 3))
        .allMatch(dead -> dead.attempts() == 1 && dead.error().contains("Kafka refused"))
        .extracting(DeadLetter::eventType)
        .containsExactlyInAnyOrder("past.the.client", "past.the.topic", "unnamable");
    createTopic("missing", Map.of());
    awaitNothingLeft();
    assertThat(relay.deadLetters().list(0, 10)).hasSize(3);
  }

  @Test
  void eventsThatAreRefusedForTheRelaysClockAreRetried() throws Exception {
    List<Event> events =
        Stream.generate(
                () ->
                    new Event(UUID.randomUUID(), "order", "a1", "t", "1", Map.of(), Instant.EPOCH))
            .limit(20)
            .toList();
    try (KafkaPublisher late =
        publisher(Map.of("message.timestamp.before.max.ms", "0"))
            .withProperty("linger.ms", "100")) {
      assertThat(late.publishAll(events).values())
          .isNotEmpty()
          .noneMatch(PermanentFailureException.class::isInstance)
          .allMatch(error -> error.getMessage().contains("Timestamp"));
    }
  }

  @Test
  void settingsThatAreWrongOrUnsafeAreRefused() {
    KafkaPublisher kafka = KafkaPublisher.to(broker.servers(), "t");

    assertThatThrownBy(() -> kafka.withProperty("acks", "1")).hasMessageContaining("\"acks\"");
    assertThatThrownBy(() -> kafka.withProperty("lingr.ms", "1")).hasMessageContaining("lingr.ms");
    assertThatThrownBy(() -> kafka.withProperty("compression.type", "hush"))
        .hasMessageContaining("lz4")
        .satisfies(WebhookTest::isDiscreet);
    assertThatThrownBy(
            () ->
                kafka.withProperty(
                    "partitioner.class", "org.apache.kafka.clients.producer.RoundRobinPartitioner"))
        .hasMessageContaining("partitioner.class");
    KafkaPublisher malformed =
        kafka
            .withProperty("security.protocol", "SASL_PLAINTEXT")
            .withProperty("sasl.jaas.config", "Module required password=my hush;");
    assertThatThrownBy(() -> malformed.publishAll(List.of()))
        .hasMessageContaining("SASL")
        .satisfies(WebhookTest::isDiscreet);
    assertThatThrownBy(() -> KafkaPublisher.to("broker", "t")).hasMessageContaining("host:port");
    assertThatThrownBy(() -> KafkaPublisher.to("b:90920", "t")).hasMessageContaining("host:port");
    assertThatThrownBy(() -> KafkaPublisher.to("b:1", "{type}")).hasMessageContaining("{type}");
  }

  /** To a new topic for orders, which the consumer reads. */
  private KafkaPublisher publisher(Map<String, String> settings) throws Exception {
    String topic = createTopic("order", settings);
    consumer =
        db.closeLater(
            new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.servers(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer()));
    consumer.assign(
        IntStream.range(0, PARTITIONS).mapToObj(i -> new TopicPartition(topic, i)).toList());
    return KafkaPublisher.to(broker.servers(), db.schema() + ".{aggregate_type}");
  }

  private String createTopic(String type, Map<String, String> settings) throws Exception {
    NewTopic topic = new NewTopic(db.schema() + "." + type, PARTITIONS, (short) 1);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.servers()))) {
      admin.createTopics(List.of(topic.configs(settings))).all().get();
    }
    return topic.name();
  }

  private Collection<Arrival> arrivals() {
    consumer.poll(Duration.ofMillis(50)).forEach(records::add);
    return records.stream()
        .map(r -> Arrival.of(header(r, "event_id"), r.key(), r.value()))
        .toList();
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }
}
