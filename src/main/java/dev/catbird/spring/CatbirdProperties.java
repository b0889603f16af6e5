package dev.catbird.spring;

import dev.catbird.job.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The {@code catbird.*} properties. spring-configuration-metadata.json describes each. */
@ConfigurationProperties(prefix = "catbird", ignoreUnknownFields = false)
record CatbirdProperties(
    @DefaultValue("true") boolean enabled,
    @Nullable String dataSource,
    @DefaultValue("catbird") String schema,
    @Nullable Storage storage,
    @DefaultValue("true") boolean migrate,
    @DefaultValue("8MB") DataSize maxPayloadSize,
    @DefaultValue("application") Mapper mapper,
    @DefaultValue("false") boolean allowForeignTransactions,
    @DefaultValue Running runtime,
    @DefaultValue Map<String, QueueProperties> queues,
    @DefaultValue Metrics metrics,
    @DefaultValue Tracing tracing,
    @DefaultValue Dashboard dashboard,
    @DefaultValue Wire wire) {

  /** Whose Jackson mapper encodes payloads. */
  enum Mapper {
    APPLICATION,
    STANDARD
  }

  record Running(
      @DefaultValue("true") boolean enabled,
      @DefaultValue("25s") Duration shutdownGrace,
      @Nullable Duration streamRetention,
      @Nullable String directDataSource) {}

  record Metrics(
      @DefaultValue("true") boolean enabled, @DefaultValue("15s") Duration refreshInterval) {}

  record Dashboard(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("/catbird") String path,
      @Nullable String title) {}

  record Wire(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("/wire") String path,
      @Nullable String secret,
      @DefaultValue List<String> acceptedSecrets,
      @DefaultValue("1h") Duration tokenLifetime,
      @DefaultValue("15s") Duration heartbeat,
      @DefaultValue("10000") int maxClients) {
    @Override
    public String toString() {
      return "Wire[enabled=" + enabled + ", path=" + path + "]";
    }
  }

  record Tracing(@DefaultValue("true") boolean enabled) {}
}
