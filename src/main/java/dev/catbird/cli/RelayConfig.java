package dev.catbird.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.relay.Relay;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** A relay's configuration file, checked in full. Reading it connects to nothing. */
record RelayConfig(
    SourceConfig source,
    String schema,
    String deadLetterTable,
    List<PublisherConfig> publishers,
    ObservabilityConfig observability) {
  static final List<String> KEYS =
      List.of("source", "schema", "publishers", "delivery", "observability");

  static RelayConfig read(Setting file, Secrets secrets) {
    Section root = file.section(KEYS);
    SourceConfig source = SourceConfig.read(root.required("source"), secrets);
    Section delivery = root.section("delivery", DeliveryConfig.SHARED_KEYS);
    DeliveryConfig shared = DeliveryConfig.DEFAULTS.with(delivery);

    // Only to have the library check the values now, while it is known which key to blame.
    Relay.Builder trial = Relay.builder(Server.none());
    root.apply("schema", trial, (relay, name) -> relay.withSchema(name.text()));
    delivery.apply(
        "dead_letter_table", trial, (relay, name) -> relay.withDeadLetterView(name.text()));
    List<PublisherConfig> publishers = new ArrayList<>();
    for (Setting item : root.required("publishers").items()) {
      PublisherConfig publisher = PublisherConfig.read(item, shared, secrets);
      item.discriminator("name").checked(() -> trial.route(publisher.route()));
      publishers.add(publisher);
    }
    return new RelayConfig(
        source,
        root.optional("schema").map(Setting::text).orElse("catbird"),
        delivery.optional("dead_letter_table").map(Setting::text).orElse("outbox_dead_letter"),
        publishers,
        ObservabilityConfig.read(root.section("observability", ObservabilityConfig.KEYS)));
  }

  /** The relay's own connections, one for metrics, and one for each publisher's subscription. */
  HikariDataSource pool() {
    return source.server().pool(8 + publishers.size());
  }

  /**
   * Describes the relay.
   *
   * @param cdc whether to use logical replication, whatever the source's type says
   */
  Relay.Builder relay(DataSource pool, boolean cdc) {
    Relay.Builder relay =
        Relay.builder(pool).withSchema(schema).withDeadLetterView(deadLetterTable);
    publishers.forEach(publisher -> relay.route(publisher.route()));
    return source.addTo(relay, cdc);
  }

  Relay.Builder relay(DataSource pool) {
    return relay(pool, source.type() == SourceConfig.Type.CDC);
  }
}
