package dev.catbird.internal.store;

import java.util.List;
import java.util.OptionalLong;

/** Decides whether a write notifies other processes, and as which sender. */
public interface Notifier {
  OptionalLong forJobs(Sessions sessions, List<JobRow> rows);

  OptionalLong forStream(Sessions sessions);
}
