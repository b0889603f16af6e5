package dev.catbird.internal.client;

import dev.catbird.internal.store.JobTypes;
import dev.catbird.internal.store.QueueSettings;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.StoredType;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores what code has declared, for SQL, for callers who know only names, and for limits. */
public final class Registry {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);

  private Registry() {}

  /**
   * For a caller that is no runtime. Its queue may be known only by name, or have limits that only
   * runtimes are configured with, so one without limits takes none away.
   */
  public static void declareTypes(Sessions sessions, List<? extends JobType<?>> types) {
    storeTypes(sessions, types);
    storeLimits(
        sessions,
        types.stream().map(JobType::queue).distinct().toList(),
        queue -> !queue.limits().equals(Limits.none()));
  }

  public static void declare(
      Sessions sessions, List<Queue> queues, List<? extends JobType<?>> types) {
    storeTypes(sessions, types);
    storeLimits(sessions, queues, queue -> true);
  }

  private static void storeTypes(Sessions sessions, List<? extends JobType<?>> types) {
    List<StoredType> stored = types.stream().map(StoredType::of).distinct().toList();
    for (String moved : sessions.run(session -> JobTypes.declare(session, stored))) {
      LOG.warn(
          "Job type \"{}\" has moved to another queue. Jobs left on the old one need a runtime that still declares it there.",
          moved);
    }
    for (JobType<?> type : types) {
      if (!type.formerNames().isEmpty()) {
        sessions.atomically(session -> JobTypes.inheritKeys(session, type));
      }
    }
  }

  private static void storeLimits(
      Sessions sessions, List<Queue> queues, Predicate<Queue> replaces) {
    Map<String, QueueSettings.Row> before = sessions.run(QueueSettings::all);
    for (Queue queue : queues) {
      QueueSettings.Row row = before.get(queue.name());
      if (row == null || (replaces.test(queue) && !row.declared().equals(queue.limits()))) {
        sessions.atomically(session -> QueueSettings.declare(session, queue));
      }
    }
  }
}
