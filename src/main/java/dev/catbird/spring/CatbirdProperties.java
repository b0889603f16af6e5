package dev.catbird.spring;

import java.time.Duration;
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
    @DefaultValue("true") boolean migrate,
    @DefaultValue("8MB") DataSize maxPayloadSize,
    @DefaultValue("application") Mapper mapper,
    @DefaultValue("false") boolean allowForeignTransactions,
    @DefaultValue Running runtime,
    @DefaultValue Map<String, QueueProperties> queues,
    @DefaultValue Metrics metrics,
    @DefaultValue Tracing tracing) {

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

  record Metrics(@DefaultValue("true") boolean enabled, @DefaultValue("15s") Duration refreshInterval) {}

  record Tracing(@DefaultValue("true") boolean enabled) {}
}
