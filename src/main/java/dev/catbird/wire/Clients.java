package dev.catbird.wire;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.catbird.http.EventStream;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.http.ServerSentEvent;
import java.time.Clock;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;

/** The open event streams of a process, and the few threads that serve them all. */
final class Clients implements AutoCloseable {
  private static final int THREADS = 4;

  private final Set<Client> open = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService threads = Threads.pool("render", THREADS);
  private final Client.Shared shared;
  private final Duration heartbeat;
  private final int limit;
  private boolean started;

  Clients(Feed feed, Renderer renderer, Clock clock, Duration heartbeat, int limit) {
    this.shared = new Client.Shared(feed, new SharedEvents(renderer), threads, clock);
    this.heartbeat = heartbeat;
    this.limit = limit;
  }

  Response accept(Request request, Tokens.Verified access, OptionalLong position) {
    if (open.size() >= limit) {
      return Response.text(
          503, "This process has its limit of " + limit + " event streams. Try again later.");
    }
    return Response.events(
        heartbeat, stream -> admit(stream, new Client(shared, stream, request, access, position)));
  }

  int count() {
    return open.size();
  }

  @Override
  public void close() {
    synchronized (this) {
      threads.shutdownNow();
    }
    open.forEach(Client::close);
  }

  private void admit(EventStream stream, Client client) {
    // Spread out, so that the clients of a process that stops do not all come back at once.
    stream.send(
        ServerSentEvent.retry(Duration.ofMillis(ThreadLocalRandom.current().nextLong(500, 3000))));
    if (register(client)) {
      stream.onClose(() -> open.remove(client));
      client.start();
    } else {
      stream.close();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // They run until the pool is shut down.
  private synchronized boolean register(Client client) {
    if (!started) {
      started = true;
      long nanos = heartbeat.toNanos();
      threads.scheduleWithFixedDelay(this::sweep, 1, 1, SECONDS);
      threads.scheduleWithFixedDelay(
          () -> open.forEach(Client::tellPosition), nanos, nanos, NANOSECONDS);
    }
    return !threads.isShutdown() && open.size() < limit && open.add(client);
  }

  private void sweep() {
    shared.events().clear();
    open.forEach(Client::closeIfExpired);
  }
}
