package dev.catbird.job;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The answer to enqueueing a graph.
 *
 * @param id the workflow's id; for a duplicate, that of the workflow which holds the key
 * @param jobIds the id of each job, by its name in the graph; empty for a duplicate
 * @param duplicate whether nothing was added, because another workflow holds the key
 */
public record EnqueuedGraph(long id, Map<String, Long> jobIds, boolean duplicate) {
  public EnqueuedGraph {
    jobIds = Collections.unmodifiableMap(new LinkedHashMap<>(jobIds));
  }
}
