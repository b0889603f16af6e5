package dev.catbird.cli;

import dev.catbird.relay.Cdc;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Relay;
import dev.catbird.stream.Subscription;
import java.util.List;
import java.util.stream.Stream;

/** The {@code source} section. */
sealed interface SourceConfig {
  enum Type {
    POLLING,
    CDC,
    STREAM
  }

  Type type();

  Server server();

  /** The table's or the subscription's name. */
  String name();

  Relay.Builder addTo(Relay.Builder relay, boolean cdc);

  default String describe() {
    String kind =
        switch (type()) {
          case POLLING -> "table %s, by polling,";
          case CDC -> "table %s, by CDC,";
          case STREAM -> "the stream, as \"%s\",";
        };
    return kind.formatted(name()) + " in " + server();
  }

  static SourceConfig read(Setting source, Secrets secrets) {
    // First with the keys of every type, so that a misspelt "type" is not reported as missing.
    Section any =
        source.section(
            Stream.concat(FromTable.KEYS.stream(), FromStream.KEYS.stream()).distinct().toList());
    Type type = any.optional("type").map(name -> name.oneOf(Type.class)).orElse(Type.POLLING);
    Server server = any.required("dsn").as(url -> new Server(url.strip(), secrets));
    return type == Type.STREAM
        ? FromStream.read(server, source.section(FromStream.KEYS))
        : FromTable.read(type, server, source.section(FromTable.KEYS));
  }

  /** An outbox table. It has replication settings in either mode, for {@code setup --cdc}. */
  record FromTable(Type type, Server server, String name, Outbox outbox, Cdc replication)
      implements SourceConfig {
    static final List<String> KEYS =
        List.of("type", "dsn", "table", "poll_interval", "batch_size", "slot_name", "publication");

    static FromTable read(Type type, Server server, Section keys) {
      String table = keys.optional("table").map(Setting::text).orElse("outbox");
      Outbox outbox = keys.apply("table", Outbox.table("outbox"), (o, name) -> Outbox.table(table));
      outbox =
          keys.apply("poll_interval", outbox, (o, time) -> o.withPollInterval(time.duration()));
      outbox =
          keys.apply("batch_size", outbox, (o, size) -> o.withBatchSize(size.number(1, 250_000)));
      Cdc cdc = Cdc.from(server.jdbcUrl());
      cdc = keys.apply("slot_name", cdc, (c, name) -> c.withSlot(name.text()));
      cdc = keys.apply("publication", cdc, (c, name) -> c.withPublication(name.text()));
      return new FromTable(type, server, table, outbox, cdc);
    }

    @Override
    public Relay.Builder addTo(Relay.Builder relay, boolean cdc) {
      return relay.from(cdc ? outbox.withCdc(replication) : outbox);
    }
  }

  /** Topics of the stream. */
  record FromStream(Server server, Subscription subscription) implements SourceConfig {
    static final List<String> KEYS =
        List.of("type", "dsn", "name", "topics", "start", "batch_size");

    enum Start {
      OLDEST,
      NOW
    }

    static FromStream read(Server server, Section keys) {
      Setting name = keys.required("name");
      name.as(text -> Relay.builder(Server.none()).from(Subscription.fromNow(text, "#")));
      Setting topics = keys.required("topics");
      String[] patterns = topics.texts().toArray(String[]::new);
      boolean oldest = keys.required("start").oneOf(Start.class) == Start.OLDEST;
      Subscription subscription =
          topics.checked(
              () ->
                  oldest
                      ? Subscription.fromOldest(name.text(), patterns)
                      : Subscription.fromNow(name.text(), patterns));
      return new FromStream(
          server,
          keys.apply(
              "batch_size", subscription, (s, size) -> s.withBatchSize(size.number(1, 10_000))));
    }

    @Override
    public Type type() {
      return Type.STREAM;
    }

    @Override
    public String name() {
      return subscription.name();
    }

    @Override
    public Relay.Builder addTo(Relay.Builder relay, boolean cdc) {
      if (cdc) {
        throw new Failure(
            Exit.USAGE, "--cdc is for an outbox table, and the source is the stream.");
      }
      return relay.from(subscription);
    }
  }
}
