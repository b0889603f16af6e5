package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.error.internal.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes each event's payload to Kafka, keyed by its aggregate's id and acknowledged by all
 * replicas. It needs {@code org.apache.kafka:kafka-clients}. {@code with…} returns a changed copy.
 */
public final class KafkaPublisher implements BatchPublisher {
  /** What the guarantees rest on. */
  private static final Set<String> FIXED =
      Set.of(
          "acks",
          "key.serializer",
          "value.serializer",
          "transactional.id",
          "partitioner.class",
          "partitioner.ignore.keys");

  /** How long a topic's partitions are waited for, during which the call's other events wait. */
  private static final int METADATA_MILLIS = 2000;

  private static final Pattern SERVER = Pattern.compile("[^\\s@]+:(\\d{1,5})");

  private final Destination topic;
  private final Map<String, Object> properties;
  private @Nullable Client client;

  private record Client(Producer<byte[], byte[]> producer, KafkaTopics topics) {}

  private KafkaPublisher(Destination topic, Map<String, Object> properties) {
    this.topic = topic;
    this.properties = properties;
  }

  /**
   * Writes to a topic, in whose name {@code {aggregate_type}} stands for each event's.
   *
   * @param bootstrapServers {@code host:port}, or several with commas between
   */
  public static KafkaPublisher to(String bootstrapServers, String topic) {
    Destination destination = new Destination(topic);
    if (!KafkaTopics.isName(destination.with("x"))) {
      throw new IllegalArgumentException(
          "The topic \"%s\" may have only letters, digits, dots, hyphens, underscores and {aggregate_type}."
              .formatted(topic));
    }
    for (String server : Require.present("The servers", bootstrapServers).split(",", -1)) {
      Matcher address = SERVER.matcher(server.strip());
      if (!address.matches() || Integer.parseInt(address.group(1)) > 65_535) {
        throw new IllegalArgumentException("Each of Kafka's servers must be given as host:port.");
      }
    }
    Map<String, Object> properties =
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "acks",
            "all",
            "linger.ms",
            "0",
            "batch.size",
            Integer.toString(128 << 10));
    return new KafkaPublisher(destination, properties).withTimeout(Duration.ofSeconds(30));
  }

  /** How long an event may wait for its acknowledgement: 30 seconds by default. */
  public KafkaPublisher withTimeout(Duration timeout) {
    Require.atLeast("Kafka's timeout", timeout, Duration.ofMillis(10));
    long millis = Math.min(timeout.toMillis(), Integer.MAX_VALUE);
    return with("delivery.timeout.ms", Long.toString(millis))
        .with("request.timeout.ms", Long.toString(millis / 2))
        .with("max.block.ms", Long.toString(Math.min(millis, METADATA_MILLIS)));
  }

  /**
   * Sets one of the producer's properties, such as for TLS, SASL or compression.
   *
   * @throws IllegalArgumentException if the producer has none of this name, refuses the value, or
   *     would lose a guarantee by it
   */
  public KafkaPublisher withProperty(String name, String value) {
    Require.name("A property's name", name);
    ConfigDef.ConfigKey key = ProducerConfig.configDef().configKeys().get(name);
    if (key == null || FIXED.contains(name)) {
      throw new IllegalArgumentException(
          "Kafka's producer has no property \"%s\" that the relay lets you set.".formatted(name));
    }
    try {
      Object parsed = ConfigDef.parseType(name, Require.present("The value", value), key.type);
      if (key.validator != null) {
        key.validator.ensureValid(name, parsed);
      }
    } catch (ConfigException e) {
      // Without the cause, which quotes the value.
      throw new IllegalArgumentException(
          "Kafka's property \"%s\" takes a %s%s."
              .formatted(name, key.type, key.validator == null ? "" : ": " + key.validator));
    }
    return with(name, value);
  }

  /** Sends all, waits for their acknowledgements, and returns those that got none. */
  @Override
  public Map<Event, Exception> publishAll(List<Event> events) throws InterruptedException {
    List<Future<?>> answers = send(events);
    Map<Event, Exception> failures = new HashMap<>();
    for (int i = 0; i < events.size(); i++) {
      Throwable failure = failureOf(answers.get(i));
      if (failure != null) {
        failures.put(events.get(i), explain(failure));
      }
    }
    return failures;
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.producer().close(Duration.ZERO);
      client = null;
    }
  }

  private List<Future<?>> send(List<Event> events) throws InterruptedException {
    Client open = client();
    List<String> names = events.stream().map(topic::of).toList();
    List<Future<?>> answers = new ArrayList<>(events.size());
    try {
      Map<String, CompletableFuture<?>> searches = new HashMap<>();
      names.forEach(name -> searches.computeIfAbsent(name, open.topics()::find));
      for (int i = 0; i < events.size(); i++) {
        Future<?> search = Objects.requireNonNull(searches.get(names.get(i)));
        answers.add(
            failureOf(search) == null
                ? open.producer().send(record(names.get(i), events.get(i)))
                : search);
      }
    } catch (InterruptException e) {
      throw new InterruptedException();
    } catch (KafkaException | IllegalStateException e) {
      // A producer that throws here has failed for good.
      discard(open);
      throw e;
    }
    return answers;
  }

  private static @Nullable Throwable failureOf(Future<?> answer) throws InterruptedException {
    try {
      answer.get();
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    }
  }

  private synchronized Client client() {
    if (client == null) {
      try {
        Producer<byte[], byte[]> producer =
            new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
        client = new Client(producer, new KafkaTopics(producer));
      } catch (KafkaException e) {
        // Without the cause, which can quote a password; a ConfigException hides those.
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        throw new CatbirdException(
            "Kafka's producer refused its properties, or could not find its servers: "
                + (cause instanceof ConfigException
                    ? cause.getMessage()
                    : cause.getClass().getName() + ". Check those for TLS and SASL."));
      }
    }
    return client;
  }

  private synchronized void discard(Client failed) {
    if (failed.equals(client)) {
      close();
    }
  }

  private KafkaPublisher with(String name, String value) {
    Map<String, Object> changed = new HashMap<>(properties);
    changed.put(name, value);
    return new KafkaPublisher(topic, changed);
  }

  private static ProducerRecord<byte[], byte[]> record(String topic, Event event) {
    byte[] key = event.aggregateId().isEmpty() ? null : event.aggregateId().getBytes(UTF_8);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, key, event.payload().getBytes(UTF_8));
    // Ours come last, since a consumer reads the last header of a name.
    event.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
    record
        .headers()
        .add("event_id", event.id().toString().getBytes(UTF_8))
        .add("aggregate_type", event.aggregateType().getBytes(UTF_8))
        .add("event_type", event.type().getBytes(UTF_8))
        .add("created_at", event.createdAt().toString().getBytes(UTF_8));
    return record;
  }

  private static Exception explain(Throwable error) {
    // When several records of a batch are refused, only the text tells that it was for the time,
    // which is this machine's and not the event's.
    boolean badRecord =
        error instanceof InvalidRecordException
            && !String.valueOf(error.getMessage()).startsWith("Timestamp ");
    boolean ownFault =
        error instanceof RecordTooLargeException
            || error instanceof RecordBatchTooLargeException
            || badRecord
            || error instanceof InvalidTopicException;
    return ownFault
        ? new PermanentFailureException("Kafka refused the event: " + error)
        : new CatbirdException("Kafka did not acknowledge the event: " + error, error);
  }
}
