package dev.catbird.relay;

import dev.catbird.error.internal.Require;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.internal.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * A publisher, the events that it gets, and how they are retried. Each route has a queue of its
 * own, and so goes on alone. A route is an immutable value.
 */
public final class Route {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");

  private final String name;
  private final Publisher publisher;
  private final List<String> eventTypes;
  private final boolean holds;
  private final UnaryOperator<Queue> settings;

  private Route(
      String name,
      Publisher publisher,
      List<String> eventTypes,
      boolean holds,
      UnaryOperator<Queue> settings) {
    this.name = name;
    this.publisher = publisher;
    this.eventTypes = eventTypes;
    this.holds = holds;
    this.settings = settings;
  }

  /**
   * Sends every event to a publisher. Waiting events are stored under the name, so keep it.
   *
   * @param name up to 64 letters, digits, dots, hyphens and underscores
   */
  public static Route to(String name, Publisher publisher) {
    return new Route(
        checked(name), Require.present("The publisher", publisher), List.of(), false, q -> q);
  }

  /** Only events whose type matches one of these patterns, which are those of stream topics. */
  public Route withEventTypes(String... patterns) {
    List<String> checked = Patterns.of(patterns).texts();
    return new Route(name, publisher, checked.contains("#") ? List.of() : checked, holds, settings);
  }

  /** How many calls of the publisher run at once in each process: 10 by default. */
  public Route withConcurrency(int calls) {
    return with(queue -> queue.withConcurrency(calls));
  }

  /** How often an event is tried before it becomes a dead letter: 20 times by default. */
  public Route withMaxAttempts(int maxAttempts) {
    return with(queue -> queue.withMaxAttempts(maxAttempts));
  }

  /** The wait between attempts: {@link Backoff#standard()} by default. */
  public Route withBackoff(Backoff backoff) {
    return with(queue -> queue.withBackoff(backoff));
  }

  /** How long a silent process keeps its events from the others: 30 seconds by default. */
  public Route withClaimDuration(Duration claimDuration) {
    return with(queue -> queue.withClaimDuration(claimDuration));
  }

  /** Has an aggregate wait behind a dead letter until that is resent or discarded. */
  public Route withHoldAfterDeadLetter() {
    return new Route(name, publisher, eventTypes, true, settings);
  }

  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return "Publisher \"" + name + "\"";
  }

  Publisher publisher() {
    return publisher;
  }

  Routing routing() {
    return new Routing(name, eventTypes, publisher instanceof BatchPublisher);
  }

  JobType<String[][]> jobType(QueueNames names) {
    JobType<String[][]> type = QueueNames.jobType(settings.apply(names.queue(name)));
    return (holds ? type : type.withKeyFreedOnFailure()).withDropOnCompletion();
  }

  static String checked(String name) {
    if (!NAME.matcher(Require.name("A publisher's name", name)).matches()) {
      throw new IllegalArgumentException(
          "The publisher's name \"%s\" must start with a letter or digit, and have up to 64 letters, digits, dots, hyphens and underscores."
              .formatted(name));
    }
    return name;
  }

  @SuppressWarnings("ReturnValueIgnored")
  private Route with(UnaryOperator<Queue> setting) {
    // Tried now, so that a bad value is refused where it enters.
    setting.apply(Queue.named(name));
    return new Route(name, publisher, eventTypes, holds, q -> setting.apply(settings.apply(q)));
  }
}
