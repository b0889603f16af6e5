package dev.catbird.dashboard.internal;

import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A list's filter, both as an address has it and as Catbird takes it. */
public record JobQuery(Map<String, String> parameters, JobFilter filter) {
  private static final List<String> NAMES =
      List.of("state", "queue", "type", "key", "workflow", "from", "until", "order");

  /** Which end of the list comes first. */
  public enum Order {
    OLDEST,
    NEWEST
  }

  static JobQuery of(Inputs query) {
    JobFilter filter = JobFilter.all();
    Optional<JobState> state = query.choice("state", JobState.class);
    filter = state.map(filter::withState).orElse(filter);
    filter = query.text("queue").map(filter::withQueue).orElse(filter);
    filter = query.text("type").map(filter::withType).orElse(filter);
    filter = query.text("key").map(filter::withKey).orElse(filter);
    filter = query.number("workflow").map(filter::withWorkflow).orElse(filter);
    filter = query.time("from").map(filter::withTimeFrom).orElse(filter);
    filter = query.time("until").map(filter::withTimeBefore).orElse(filter);
    // Of jobs still to run, the next ones matter; of the others, the last.
    Order usual = state.map(JobState::isFinal).orElse(true) ? Order.NEWEST : Order.OLDEST;
    Order order = query.choice("order", Order.class).orElse(usual);
    Map<String, String> parameters = new LinkedHashMap<>();
    NAMES.forEach(name -> query.text(name).ifPresent(value -> parameters.put(name, value)));
    return new JobQuery(parameters, order == Order.NEWEST ? filter.withNewestFirst() : filter);
  }

  public String get(String name) {
    return parameters.getOrDefault(name, "");
  }

  public Link at(Link page) {
    return new Link(page.path(), parameters);
  }

  public boolean isOnly(JobState state) {
    return filter.states().equals(Set.of(state));
  }

  /** Whether it asks for no more than a state and a queue, so that the queues' counts apply. */
  public boolean isPlain() {
    return Set.of("state", "queue", "order").containsAll(parameters.keySet());
  }
}
