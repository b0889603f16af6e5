package dev.catbird.wire;

import dev.catbird.Catbird;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.internal.Require;
import dev.catbird.http.Handler;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.stream.Cursor;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Serves stream messages to pages as HTML fragments. It is thread-safe: make one for a process, and
 * mount it, or call {@link #poll} and {@link #events} from routes of your own.
 */
public final class Wire implements Handler, AutoCloseable {
  private static final Pattern POSITION = Pattern.compile("[0-9]{1,18}");

  private final Catbird catbird;
  private final Clock clock;
  private final Duration tokenLifetime;
  private final Tokens tokens;
  private final Outage outage = new Outage();
  private final Feed feed;
  private final Polls polls;
  private final Clients clients;
  private volatile boolean closed;

  private Wire(Builder builder) {
    this.catbird = builder.catbird;
    this.clock = builder.clock;
    this.tokenLifetime = builder.tokenLifetime;
    this.tokens = new Tokens(builder.secrets, clock);
    this.feed = new Feed(catbird, builder.renderer.patterns(), outage);
    this.polls = new Polls(catbird, feed, builder.renderer);
    this.clients =
        new Clients(feed, builder.renderer, clock, builder.heartbeat, builder.maxClients);
  }

  /** A Wire with the default settings. See {@link #builder}. */
  public static Wire create(Catbird catbird, Renderer renderer, byte[] secret) {
    return builder(catbird, renderer, secret).build();
  }

  /**
   * Starts to describe a Wire.
   *
   * @param secret signs tokens: at least 32 random bytes, the same in every process
   * @throws IllegalArgumentException if it is shorter
   */
  public static Builder builder(Catbird catbird, Renderer renderer, byte[] secret) {
    return new Builder(catbird, renderer, secret);
  }

  /**
   * A signed token for a grant, which needs no escaping in a URL. Its holder can read it. The time
   * of expiry is rounded down to a second.
   */
  public String token(Grant grant) {
    return tokens.sign(grant, tokenLifetime);
  }

  /**
   * What a token grants.
   *
   * @throws InvalidTokenException if it has expired, or was not signed with an accepted secret
   */
  public Grant verify(String token) {
    return tokens.verify(token).grant();
  }

  /**
   * Serves {@code /events} and {@code /poll}, with the token in the query's {@code token}, and
   * {@code /wire.js}, which connects htmx to them.
   */
  @Override
  public Response handle(Request request) throws IOException {
    String token = request.query("token").orElse("");
    // A HEAD would move a cursor past messages that nobody sees.
    String allowed = request.path().equals("/poll") ? "GET" : "GET, HEAD";
    if (!List.of(allowed.split(", ", -1)).contains(request.method())) {
      return Response.text(405, "Use GET.").withHeader("Allow", allowed);
    }
    return switch (request.path()) {
      case "/events" -> events(request, token);
      case "/poll" -> poll(request, token);
      case "/wire.js" -> script();
      default -> Response.text(404, "Wire serves /events, /poll and /wire.js.");
    };
  }

  /** As {@link #poll(Request, Grant)}, or status 403 if the token is not valid. */
  public Response poll(Request request, String token) {
    return verified(token, access -> poll(request, access.grant()));
  }

  /**
   * The HTML for what has come after the grant's cursor, which is moved; or else after the query's
   * {@code after}; or else after now. The header {@code Wire-Position} says where to go on from.
   * The status is 204 if there is no HTML, and 410 if messages have been lost to retention.
   */
  public Response poll(Request request, Grant grant) {
    Optional<String> cursor = Require.present("The grant", grant).cursor();
    return positioned(
            request.query("after"),
            position ->
                cursor.isPresent()
                    ? polls.fromCursor(request, grant, cursor.get())
                    : polls.fromPosition(request, grant, position))
        .withHeader("Cache-Control", "no-store");
  }

  /**
   * As {@link #events(Request, Grant)} until the token expires, or status 403 if it is not valid.
   */
  public Response events(Request request, String token) {
    return verified(token, access -> events(request, access));
  }

  /**
   * Server-sent events with the HTML for what comes after {@code Last-Event-ID}; or else after the
   * query's {@code after}; or else after the grant's cursor, which is moved only past a gap; or
   * else after now. The stream ends after a token's lifetime, so that your own check of access is
   * made again.
   */
  public Response events(Request request, Grant grant) {
    Require.present("The grant", grant);
    return events(request, new Tokens.Verified(grant, clock.instant().plus(tokenLifetime)));
  }

  /** How many event streams are open. One whose client has gone counts until a write fails. */
  public int clientCount() {
    return clients.count();
  }

  /** Ends the event streams, whose browsers then reconnect. Close it before the server. */
  @Override
  public void close() {
    closed = true;
    clients.close();
    feed.close();
  }

  private Response events(Request request, Tokens.Verified access) {
    Optional<String> cursor = access.grant().cursor();
    return positioned(
        request.header("Last-Event-ID").or(() -> request.query("after")),
        position ->
            position.isEmpty() && cursor.isPresent()
                ? eventsFromCursor(request, access, catbird.cursor(cursor.get()))
                : clients.accept(request, access, position));
  }

  private Response eventsFromCursor(Request request, Tokens.Verified access, Cursor cursor) {
    long prunedThrough = catbird.oldestPosition() - 1;
    long position = cursor.position();
    if (position >= prunedThrough || request.method().equals("HEAD")) {
      return clients.accept(request, access, OptionalLong.of(position));
    }
    // Or the page would meet the same gap each time that it was loaded again.
    cursor.acknowledge(prunedThrough);
    return Response.events(
        stream -> {
          stream.send(Gap.expired(position).event());
          stream.close();
        });
  }

  private Response verified(String token, Function<Tokens.Verified, Response> serve) {
    Tokens.Verified access;
    try {
      access = tokens.verify(token);
    } catch (InvalidTokenException e) {
      return Response.text(403, String.valueOf(e.getMessage()));
    }
    return serve.apply(access);
  }

  private Response positioned(Optional<String> text, Function<OptionalLong, Response> serve) {
    if (closed) {
      return Response.text(503, "This process is stopping. Try again.");
    }
    if (text.isPresent() && !POSITION.matcher(text.get()).matches()) {
      return Response.text(400, "\"after\" and Last-Event-ID are positions: numbers from 0.");
    }
    try {
      return serve.apply(text.stream().mapToLong(Long::parseLong).findFirst());
    } catch (DatabaseException e) {
      outage.failed(e);
      return Polls.unavailable();
    }
  }

  private static Response script() throws IOException {
    try (InputStream script = Wire.class.getResourceAsStream("wire.js")) {
      byte[] bytes = Require.present("The resource wire.js", script).readAllBytes();
      return Response.of(200, "text/javascript;charset=utf-8", bytes)
          .withHeader("Cache-Control", "max-age=300");
    }
  }

  /** The settings of a {@link Wire}. Each method changes this builder and returns it. */
  public static final class Builder {
    private final Catbird catbird;
    private final Renderer renderer;
    private final List<byte[]> secrets = new ArrayList<>();
    private Duration tokenLifetime = Duration.ofHours(1);
    private Duration heartbeat = Duration.ofSeconds(15);
    private int maxClients = 10_000;
    private Clock clock = Clock.systemUTC();

    private Builder(Catbird catbird, Renderer renderer, byte[] secret) {
      this.catbird = Require.present("The Catbird", catbird);
      this.renderer = Require.present("The renderer", renderer);
      secrets.add(Tokens.secret(secret));
    }

    /** Also accepts tokens that were signed with this secret, while secrets are being rotated. */
    public Builder withAcceptedSecret(byte[] secret) {
      secrets.add(Tokens.secret(secret));
      return this;
    }

    /** How long a token is valid: an hour by default. */
    public Builder withTokenLifetime(Duration lifetime) {
      this.tokenLifetime = Tokens.lifetime(lifetime);
      return this;
    }

    /**
     * How often an idle event stream is written to: every 15 seconds by default. A client that
     * takes nothing from one heartbeat to the next is dropped.
     */
    public Builder withHeartbeat(Duration heartbeat) {
      this.heartbeat = Require.atLeast("The heartbeat", heartbeat, Duration.ofMillis(10));
      return this;
    }

    /** The most event streams at once: 10,000 by default. More are answered with status 503. */
    public Builder withMaxClients(int maxClients) {
      this.maxClients = Require.positive("The limit on clients", maxClients);
      return this;
    }

    /** The clock by which tokens expire: this machine's by default. */
    public Builder withClock(Clock clock) {
      this.clock = Require.present("The clock", clock);
      return this;
    }

    /** Nothing is connected to, and no thread is started, until the first client comes. */
    public Wire build() {
      return new Wire(this);
    }
  }
}
