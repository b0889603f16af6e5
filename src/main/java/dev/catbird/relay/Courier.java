package dev.catbird.relay;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The handler of a route's jobs. It publishes in waves, each with the next event of every job, so
 * that no event is sent before its aggregate's last has been acknowledged.
 */
final class Courier implements BatchHandler<String[][]> {
  private final Route route;
  private final Audience audience;
  private final Supplier<Instant> databaseTime;

  private record Sent(Job<String[][]> job, Event event) {}

  Courier(Route route, Audience audience, Supplier<Instant> databaseTime) {
    this.route = route;
    this.audience = audience;
    this.databaseTime = databaseTime;
  }

  /** How many jobs a call takes. */
  int batchSize() {
    return route.publisher() instanceof BatchPublisher ? 1000 : 1;
  }

  @Override
  public void handle(List<Job<String[][]>> jobs) throws InterruptedException {
    List<Job<String[][]>> unfinished = new ArrayList<>(jobs.size());
    for (Job<String[][]> job : jobs) {
      // Or a bundle that lost its claim too often would become a dead letter as a whole.
      if (job.mayHaveRunBefore() && job.payload().length > 1) {
        split(job, 0, Duration.ZERO);
      } else {
        unfinished.add(job);
      }
    }
    for (int index = 0; !unfinished.isEmpty(); index++) {
      // A publisher's sockets need not heed the interrupt of a call that was stopped.
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      unfinished = publishWave(unfinished, index);
    }
  }

  /** Answers with the jobs that have more to publish. */
  private List<Job<String[][]>> publishWave(List<Job<String[][]>> jobs, int index)
      throws InterruptedException {
    List<Sent> wave = new ArrayList<>(jobs.size());
    for (Job<String[][]> job : jobs) {
      try {
        wave.add(new Sent(job, StoredEvent.read(job.payload()[index])));
      } catch (PermanentFailureException e) {
        fail(job, index, e);
      }
    }
    long start = System.nanoTime();
    Map<Event, Exception> failures = publish(wave.stream().map(Sent::event).toList());
    Duration took = Duration.ofNanos(System.nanoTime() - start);

    List<Job<String[][]>> unfinished = new ArrayList<>();
    for (Sent sent : wave) {
      Exception failure = failures.isEmpty() ? null : failures.get(sent.event());
      if (failure != null) {
        audience.tell(to -> to.onPublishFailed(route.name(), sent.event(), failure, took));
        fail(sent.job(), index, failure);
        continue;
      }
      audience.tell(to -> to.onPublished(route.name(), sent.event(), took));
      if (index + 1 < sent.job().payload().length) {
        unfinished.add(sent.job());
      }
    }
    return unfinished;
  }

  private Map<Event, Exception> publish(List<Event> events) throws InterruptedException {
    if (events.isEmpty()) {
      return Map.of();
    }
    try {
      if (route.publisher() instanceof BatchPublisher publisher) {
        return publisher.publishAll(events);
      }
      route.publisher().publish(events.get(0));
      return Map.of();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception | Error e) {
      Exception failure = e instanceof Exception own ? own : new CatbirdException(e.toString(), e);
      Map<Event, Exception> all = new HashMap<>();
      events.forEach(event -> all.put(event, failure));
      return all;
    }
  }

  private void fail(Job<String[][]> job, int index, Exception failure) {
    Duration asked = failure instanceof RetryAfterException after ? after.delay() : Duration.ZERO;
    if (job.payload().length > 1) {
      split(job, index, asked);
    } else if (asked.isZero()) {
      job.endWith(failure);
    } else {
      Duration backoff = job.type().backoff().delayAfter(job.attempt());
      Duration delay = Collections.max(List.of(asked, backoff));
      job.endWith(job.retryAt(databaseTime.get().plus(delay), failure));
    }
  }

  /** Attempts and dead letters belong to single events, so one in trouble leaves its bundle. */
  private static void split(Job<String[][]> job, int index, Duration delay) {
    String[][] events = job.payload();
    job.enqueueInPlace(Routing.job(job.type(), events[index]).withDelay(delay));
    if (index + 1 < events.length) {
      job.enqueueInPlace(
          Routing.job(job.type(), Arrays.copyOfRange(events, index + 1, events.length)));
    }
  }
}
