package dev.catbird.dashboard.internal;

import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.WorkflowSummary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A job of a workflow, or several of one type, as one box of its graph.
 *
 * @param first the job with the lowest id, by which others name this as a parent
 * @param added whether its parents added it, as opposed to being its dependencies
 */
public record Vertex(JobStatus first, StateCounts counts, Set<Long> parents, boolean added) {
  private static final int MOST_SIBLINGS = 5;

  /** Takes jobs by id. Over five of one type at one depth become one vertex. */
  static List<Vertex> byJob(List<JobStatus> jobs) {
    Map<Long, Integer> depths = new HashMap<>();
    Map<Long, List<Long>> parents = new HashMap<>();
    Map<List<?>, List<JobStatus>> siblings = new LinkedHashMap<>();
    for (JobStatus job : jobs) {
      List<Long> own = job.dependencies().isEmpty() ? adders(job, jobs) : job.dependencies();
      int depth = own.stream().mapToInt(id -> depths.getOrDefault(id, -1)).max().orElse(-1) + 1;
      parents.put(job.id(), own);
      depths.put(job.id(), depth);
      siblings.computeIfAbsent(List.of(depth, job.type()), key -> new ArrayList<>()).add(job);
    }
    List<List<JobStatus>> groups =
        siblings.values().stream()
            .flatMap(
                alike ->
                    alike.size() > MOST_SIBLINGS ? Stream.of(alike) : alike.stream().map(List::of))
            .sorted(Comparator.comparing(group -> depths.getOrDefault(group.get(0).id(), 0)))
            .toList();
    Map<Long, Long> firsts = new HashMap<>();
    groups.forEach(group -> group.forEach(job -> firsts.put(job.id(), group.get(0).id())));
    return groups.stream()
        .map(
            group ->
                new Vertex(
                    group.get(0),
                    StateCounts.sum(group.stream().map(job -> Map.of(job.state(), 1L))),
                    group.stream()
                        .flatMap(job -> parents.getOrDefault(job.id(), List.of()).stream())
                        .flatMap(id -> Stream.ofNullable(firsts.get(id)))
                        .collect(Collectors.toSet()),
                    group.get(0).dependencies().isEmpty()))
        .toList();
  }

  /** One vertex for each type, whose edges are those of its first job. */
  static List<Vertex> byType(
      WorkflowSummary workflow, List<JobStatus> firsts, Function<Long, Optional<String>> typeOf) {
    List<Vertex> vertices = new ArrayList<>();
    for (JobStatus job : firsts) {
      List<Long> all = job.dependencies();
      Set<String> types = new HashSet<>();
      if (!all.isEmpty()) {
        // Of a large join only the ends are looked up; types that begin in between show by their
        // ids.
        Stream.of(all.get(0), all.get(all.size() - 1))
            .distinct()
            .forEach(id -> typeOf.apply(id).ifPresent(types::add));
      }
      Set<Long> parents = new HashSet<>(all.isEmpty() ? adders(job, firsts) : List.of());
      firsts.stream()
          .filter(other -> types.contains(other.type()) || all.contains(other.id()))
          .forEach(other -> parents.add(other.id()));
      StateCounts counts =
          StateCounts.sum(
              workflow.parts().stream()
                  .filter(part -> part.type().equals(job.type()))
                  .map(WorkflowSummary.Part::counts));
      vertices.add(new Vertex(job, counts, parents, all.isEmpty()));
    }
    return vertices;
  }

  public boolean isGroup() {
    return counts.total() > 1;
  }

  /**
   * Who added a job is not stored. But it is written with its adder's completion, so that is the
   * earlier job which completed nearest to its creation.
   */
  private static List<Long> adders(JobStatus job, List<JobStatus> jobs) {
    if (!job.createdAt().isAfter(jobs.get(0).createdAt())) {
      return List.of();
    }
    NavigableMap<Duration, List<Long>> byDistance = new TreeMap<>();
    for (JobStatus other : jobs) {
      if (other.id() < job.id() && other.state() == JobState.COMPLETED) {
        Duration distance = Duration.between(other.endedAt().orElseThrow(), job.createdAt()).abs();
        byDistance.computeIfAbsent(distance, key -> new ArrayList<>()).add(other.id());
      }
    }
    return byDistance.isEmpty() ? List.of() : byDistance.firstEntry().getValue();
  }
}
