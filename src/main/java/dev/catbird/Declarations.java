package dev.catbird;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.worker.Registration;
import dev.catbird.job.FailureHook;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The queues, job types and handlers of a runtime that is being built, and their conflicts. */
final class Declarations {
  private final Map<String, Queue> overrides = new HashMap<>();
  private final Map<String, JobType<?>> types = new LinkedHashMap<>();
  private final Map<String, JobHandler<?>> handlers = new HashMap<>();
  private final Map<String, List<FailureHook<?>>> hooks = new HashMap<>();

  void override(Queue queue) {
    requireSame(overrides.putIfAbsent(Require.present("The queue", queue).name(), queue), queue);
  }

  <T> void handle(JobType<T> type, JobHandler<T> handler) {
    if (handlers.containsKey(Require.present("The job type", type).name())) {
      throw new IllegalArgumentException(
          type + " has two handlers in this runtime. Remove one, or give each type its own name.");
    }
    declare(type);
    handlers.put(type.name(), handler);
  }

  <T> void onFailure(JobType<T> type, FailureHook<T> hook) {
    declare(Require.present("The job type", type));
    hooks.computeIfAbsent(type.name(), name -> new ArrayList<>()).add(hook);
  }

  List<Queue> queues() {
    Map<String, Queue> queues = new LinkedHashMap<>();
    for (JobType<?> type : types.values()) {
      Queue queue = overrides.getOrDefault(type.queue().name(), type.queue());
      requireSame(queues.putIfAbsent(queue.name(), queue), queue);
    }
    return List.copyOf(queues.values());
  }

  List<Registration<?>> registrations() {
    return types.values().stream().<Registration<?>>map(this::registration).toList();
  }

  // A name has one declaration, so its handler and hooks have that declaration's payload type.
  @SuppressWarnings("unchecked")
  private <T> Registration<T> registration(JobType<T> type) {
    JobHandler<T> handler = (JobHandler<T>) handlers.get(type.name());
    if (handler == null) {
      throw new IllegalStateException(
          type + " has a failure hook but no handler. A hook runs where the job failed: add both.");
    }
    List<FailureHook<T>> typed =
        hooks.getOrDefault(type.name(), List.of()).stream()
            .map(hook -> (FailureHook<T>) hook)
            .toList();
    return new Registration<>(type, handler, typed);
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
