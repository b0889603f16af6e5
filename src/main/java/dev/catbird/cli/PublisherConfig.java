package dev.catbird.cli;

import dev.catbird.relay.KafkaPublisher;
import dev.catbird.relay.Publisher;
import dev.catbird.relay.RedisPublisher;
import dev.catbird.relay.Route;
import dev.catbird.relay.WebhookPublisher;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One item of {@code publishers}. */
record PublisherConfig(Type type, List<String> eventTypes, DeliveryConfig delivery, Route route) {
  private static final Pattern SECRET_PROPERTY = Pattern.compile("password|secret|jaas|\\.key$");

  enum Type {
    WEBHOOK,
    KAFKA,
    REDIS;

    List<String> keys() {
      Stream<String> own =
          switch (this) {
            case WEBHOOK -> Stream.of("url", "signing_secret", "headers");
            case KAFKA -> Stream.of("brokers", "topic", "properties");
            case REDIS -> Stream.of("url", "stream", "max_length");
          };
      return Stream.concat(own, Stream.of("name", "type", "timeout", "event_types", "delivery"))
          .toList();
    }
  }

  static PublisherConfig read(Setting item, DeliveryConfig shared, Secrets secrets) {
    Type type = item.discriminator("type").oneOf(Type.class);
    Section keys = item.section(type.keys());
    Publisher publisher =
        switch (type) {
          case WEBHOOK -> webhook(keys, secrets);
          case KAFKA -> kafka(keys, secrets);
          case REDIS -> redis(keys, secrets);
        };
    Route named = keys.required("name").as(name -> Route.to(name, publisher));
    List<String> eventTypes = keys.optional("event_types").map(Setting::texts).orElse(List.of("#"));
    Route route =
        keys.apply(
            "event_types",
            named,
            (r, given) -> r.withEventTypes(eventTypes.toArray(String[]::new)));
    DeliveryConfig delivery = shared.with(keys.section("delivery", DeliveryConfig.KEYS));
    return new PublisherConfig(
        type, eventTypes, delivery, item.checked(() -> delivery.applyTo(route)));
  }

  private static Publisher webhook(Section keys, Secrets secrets) {
    WebhookPublisher webhook =
        keys.required("url").as(url -> WebhookPublisher.to(secrets.add(url)));
    webhook = keys.apply("timeout", webhook, (w, time) -> w.withTimeout(time.duration()));
    webhook =
        keys.apply("signing_secret", webhook, (w, key) -> w.withSecret(secrets.add(key.text())));
    for (Map.Entry<String, Setting> header : keys.entries("headers").entrySet()) {
      WebhookPublisher before = webhook;
      webhook =
          header.getValue().as(value -> before.withHeader(header.getKey(), secrets.add(value)));
    }
    return webhook;
  }

  private static Publisher kafka(Section keys, Secrets secrets) {
    Setting brokers = keys.required("brokers");
    String servers = String.join(",", brokers.texts());
    brokers.checked(() -> KafkaPublisher.to(servers, "any"));
    KafkaPublisher kafka = keys.required("topic").as(topic -> KafkaPublisher.to(servers, topic));
    kafka = keys.apply("timeout", kafka, (k, time) -> k.withTimeout(time.duration()));
    for (Map.Entry<String, Setting> property : keys.entries("properties").entrySet()) {
      if (SECRET_PROPERTY.matcher(property.getKey()).find()) {
        secrets.add(property.getValue().text());
      }
      KafkaPublisher before = kafka;
      kafka = property.getValue().as(value -> before.withProperty(property.getKey(), value));
    }
    return kafka;
  }

  private static Publisher redis(Section keys, Secrets secrets) {
    Setting url = keys.required("url");
    url.as(text -> RedisPublisher.to(secrets.add(text), "any"));
    RedisPublisher redis = keys.required("stream").as(name -> RedisPublisher.to(url.text(), name));
    redis = keys.apply("timeout", redis, (r, time) -> r.withTimeout(time.duration()));
    return keys.apply(
        "max_length", redis, (r, most) -> r.withMaxLength(most.number(1, Integer.MAX_VALUE)));
  }
}
