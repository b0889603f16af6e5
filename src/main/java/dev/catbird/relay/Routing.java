package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.stream.internal.Patterns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * How events become one publisher's jobs. If it {@code bundles}, an aggregate's events that were
 * taken together share a job, which is what makes a backlog cheap.
 */
record Routing(String publisher, List<String> eventTypes, boolean bundles) {
  /** A bundle of about this size fits a page, and is stored without being compressed. */
  private static final int BUNDLE_BYTES = 7800;

  /** At three bytes a character, this fits an ordering key. */
  private static final int LONGEST_KEY = 300;

  private static final class Bundle {
    private final List<String[]> events = new ArrayList<>(4);
    private int bytes;

    NewJob<String[][]> take(JobType<String[][]> type) {
      NewJob<String[][]> job = job(type, events.toArray(String[][]::new));
      events.clear();
      bytes = 0;
      return job;
    }
  }

  /** A test for the events that the publisher wants, for one thread. */
  Predicate<String[]> filter() {
    if (eventTypes.isEmpty()) {
      return event -> true;
    }
    Patterns patterns = Patterns.of(eventTypes);
    Map<String, Boolean> known = new HashMap<>();
    return event -> known.computeIfAbsent(StoredEvent.type(event), patterns::matches);
  }

  /** The jobs for these events, in an order that keeps each aggregate's. */
  List<NewJob<String[][]>> jobs(QueueNames names, List<String[]> events) {
    JobType<String[][]> type = QueueNames.jobType(names.queue(publisher));
    List<NewJob<String[][]>> jobs = new ArrayList<>();
    Map<String, Bundle> open = new LinkedHashMap<>();
    for (String[] event : events) {
      String aggregate = StoredEvent.aggregateId(event);
      if (!bundles || aggregate.isEmpty()) {
        jobs.add(job(type, event));
        continue;
      }
      Bundle bundle = open.computeIfAbsent(aggregate, id -> new Bundle());
      int size = StoredEvent.size(event);
      if (bundle.bytes > 0 && bundle.bytes + size > BUNDLE_BYTES) {
        jobs.add(bundle.take(type));
      }
      bundle.events.add(event);
      bundle.bytes += size;
    }
    open.values().forEach(bundle -> jobs.add(bundle.take(type)));
    return jobs;
  }

  static NewJob<String[][]> job(JobType<String[][]> type, String[]... events) {
    String aggregate = StoredEvent.aggregateId(events[0]);
    NewJob<String[][]> job = type.job(events);
    if (aggregate.isEmpty()) {
      return job;
    }
    return job.withOrderingKey(
        aggregate.length() <= LONGEST_KEY
            ? aggregate
            : UUID.nameUUIDFromBytes(aggregate.getBytes(UTF_8)).toString());
  }
}
