package dev.catbird.relay;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.internal.Require;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.XAddParams;
import redis.clients.jedis.util.JedisURIHelper;

/**
 * Adds each event to a Redis stream. It needs {@code redis.clients:jedis}. {@code with…} returns a
 * changed copy.
 */
public final class RedisPublisher implements BatchPublisher {
  private static final int DEFAULT_PORT = 6379;

  private final URI uri;
  private final Destination stream;
  private final Duration timeout;
  private final long maxLength;
  private @Nullable RedisClient client;

  private RedisPublisher(URI uri, Destination stream, Duration timeout, long maxLength) {
    this.uri = uri;
    this.stream = stream;
    this.timeout = timeout;
    this.maxLength = maxLength;
  }

  /**
   * Adds to a stream, in whose name {@code {aggregate_type}} stands for each event's.
   *
   * @param url {@code redis://[user:password@]host[:port][/database]}, or {@code rediss://} for TLS
   */
  public static RedisPublisher to(String url, String stream) {
    return new RedisPublisher(parse(url), new Destination(stream), Duration.ofSeconds(10), 0);
  }

  /** How long connecting, and each answer, may take: 10 seconds by default. */
  public RedisPublisher withTimeout(Duration timeout) {
    Require.atLeast("Redis's timeout", timeout, Duration.ofMillis(1));
    return new RedisPublisher(uri, stream, timeout, maxLength);
  }

  /** Trims the stream to about this many entries, read or not. By default it is not trimmed. */
  public RedisPublisher withMaxLength(int entries) {
    return new RedisPublisher(uri, stream, timeout, Require.positive("The length", entries));
  }

  /** Adds all in one pipeline, and returns those that Redis refused. */
  @Override
  public Map<Event, Exception> publishAll(List<Event> events) {
    XAddParams trimming =
        maxLength == 0
            ? XAddParams.xAddParams()
            : XAddParams.xAddParams().maxLen(maxLength).approximateTrimming();
    List<Response<?>> answers = new ArrayList<>(events.size());
    RedisClient open = client();
    try (AbstractPipeline pipeline = open.pipelined()) {
      events.forEach(
          event -> answers.add(pipeline.xadd(stream.of(event), trimming, fields(event))));
    }
    Map<Event, Exception> failures = new HashMap<>();
    for (int i = 0; i < events.size(); i++) {
      try {
        answers.get(i).get();
      } catch (JedisDataException e) {
        // Only the code: what follows it may quote the command, and so the payload.
        String code = String.valueOf(e.getMessage()).split("[,']", 2)[0];
        failures.put(events.get(i), new CatbirdException("Redis answered: " + code));
        // After a failover, only a new connection finds the primary that the name now leads to.
        if (code.startsWith("READONLY")) {
          open.getPool().clear();
        }
      }
    }
    return failures;
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
      client = null;
    }
  }

  private synchronized RedisClient client() {
    if (client == null) {
      ConnectionPoolConfig pool = new ConnectionPoolConfig();
      // The route's concurrency is the limit.
      pool.setMaxTotal(-1);
      pool.setMaxIdle(-1);
      client =
          RedisClient.builder()
              .hostAndPort(JedisURIHelper.getHostAndPort(uri))
              .clientConfig(
                  DefaultJedisClientConfig.builder(uri)
                      .timeoutMillis((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE))
                      .build())
              .poolConfig(pool)
              .build();
    }
    return client;
  }

  private static Map<String, String> fields(Event event) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("event_id", event.id().toString());
    fields.put("aggregate_type", event.aggregateType());
    fields.put("aggregate_id", event.aggregateId());
    fields.put("event_type", event.type());
    fields.put("created_at", event.createdAt().toString());
    fields.put("payload", event.payload());
    if (!event.headers().isEmpty()) {
      fields.put("headers", StoredEvent.headers(event.headers()));
    }
    return fields;
  }

  private static URI parse(String url) {
    try {
      URI given = new URI(Require.present("Redis's URL", url));
      URI uri =
          given.getPort() != -1 || given.getHost() == null
              ? given
              : new URI(
                  "%s://%s:%d%s%s"
                      .formatted(
                          given.getScheme(),
                          given.getRawAuthority(),
                          DEFAULT_PORT,
                          given.getRawPath(),
                          given.getRawQuery() == null ? "" : "?" + given.getRawQuery()));
      if (JedisURIHelper.isRedisScheme(uri) || JedisURIHelper.isRedisSSLScheme(uri)) {
        DefaultJedisClientConfig.builder(uri);
        return uri;
      }
    } catch (URISyntaxException | RuntimeException e) {
      // Reported below without this cause, which quotes the URL with its password.
    }
    throw new IllegalArgumentException(
        "Redis's URL must be like redis://[user:password@]host[:port][/database], with no underscore in the host.");
  }
}
