package dev.catbird;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.stream.Delivery;
import dev.catbird.internal.stream.Subscribed;
import dev.catbird.internal.worker.Registration;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.FailureHook;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.stream.Subscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The queues, job types and handlers of a runtime that is being built, and their conflicts. */
final class Declarations {
  private static final Logger LOG = LoggerFactory.getLogger(CatbirdRuntime.class);
  private final Map<String, Queue> overrides = new HashMap<>();
  private final Map<String, JobType<?>> types = new LinkedHashMap<>();
  private final Map<String, Registration<?>> handlers = new HashMap<>();
  private final Map<String, List<FailureHook<?>>> hooks = new HashMap<>();
  private final Map<String, Subscribed> subscriptions = new LinkedHashMap<>();
  private final Map<String, Schedule> schedules = new LinkedHashMap<>();

  void override(Queue queue) {
    requireSame(overrides.putIfAbsent(Require.present("The queue", queue).name(), queue), queue);
  }

  <T> void handle(JobType<T> type, int batchSize, BatchHandler<T> handler) {
    if (handlers.containsKey(Require.present("The job type", type).name())) {
      throw new IllegalArgumentException(
          type + " has two handlers in this runtime. Remove one, or give each type its own name.");
    }
    for (Registration<?> other : handlers.values()) {
      if (other.type().formerNames().contains(type.name())
          || type.formerNames().contains(other.type().name())
          || !Collections.disjoint(type.formerNames(), other.type().formerNames())) {
        throw new IllegalArgumentException(
            "%s and job type \"%s\" both claim one former name."
                .formatted(type, other.type().name()));
      }
    }
    declare(type);
    handlers.put(type.name(), new Registration<>(type, handler, batchSize, List.of()));
  }

  <T> void onFailure(JobType<T> type, FailureHook<T> hook) {
    declare(Require.present("The job type", type));
    hooks.computeIfAbsent(type.name(), name -> new ArrayList<>()).add(hook);
  }

  void subscribe(Subscription subscription, Delivery delivery) {
    String name = Require.present("The subscription", subscription).name();
    if (subscriptions.putIfAbsent(name, new Subscribed(subscription, delivery)) != null) {
      throw new IllegalArgumentException(
          subscription + " is consumed twice in this runtime. Give each consumer its own name.");
    }
  }

  void schedule(Schedule schedule) {
    requireSame(
        schedules.putIfAbsent(Require.present("The schedule", schedule).name(), schedule),
        schedule);
  }

  List<Schedule> schedules() {
    return List.copyOf(schedules.values());
  }

  List<Subscribed> subscriptions() {
    return List.copyOf(subscriptions.values());
  }

  List<Queue> queues() {
    Map<String, Queue> queues = new LinkedHashMap<>();
    for (JobType<?> type : types.values()) {
      Queue queue = overrides.getOrDefault(type.queue().name(), type.queue());
      requireSame(queues.putIfAbsent(queue.name(), queue), queue);
    }
    overrides.values().stream()
        .filter(queue -> !queues.containsKey(queue.name()))
        .forEach(
            queue ->
                LOG.warn(
                    "{} is configured in this runtime, but no job type that it handles is on it.",
                    queue));
    return List.copyOf(queues.values());
  }

  List<Registration<?>> registrations() {
    return types.values().stream().<Registration<?>>map(this::registration).toList();
  }

  // A name has one declaration, so its handler and hooks have that declaration's payload type.
  @SuppressWarnings("unchecked")
  private <T> Registration<T> registration(JobType<T> type) {
    Registration<T> handled = (Registration<T>) handlers.get(type.name());
    if (handled == null) {
      throw new IllegalStateException(
          type + " has a failure hook but no handler. A hook runs where the job failed: add both.");
    }
    List<FailureHook<T>> typed =
        hooks.getOrDefault(type.name(), List.of()).stream()
            .map(hook -> (FailureHook<T>) hook)
            .toList();
    return new Registration<>(type, handled.handler(), handled.batchSize(), typed);
  }

  private void declare(JobType<?> type) {
    requireSame(types.putIfAbsent(type.name(), type), type);
  }

  private static void requireSame(@Nullable Object earlier, Object later) {
    if (earlier != null && !earlier.equals(later)) {
      throw new IllegalArgumentException(
          later
              + " is declared twice in this runtime, with different settings. Share one declaration.");
    }
  }
}
