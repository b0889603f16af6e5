package dev.catbird.job;

import dev.catbird.error.internal.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A workflow that is declared up front: a tree or any graph without a cycle. Immutable. */
public final class JobGraph {
  /**
   * One job of a graph.
   *
   * @param after the names of the jobs that it waits for
   */
  public record Node(String name, NewJob<?> job, List<String> after) {
    public Node {
      after = List.copyOf(after);
    }
  }

  private final List<Node> nodes;
  private final @Nullable String deduplicationKey;

  private JobGraph(List<Node> nodes, @Nullable String deduplicationKey) {
    this.nodes = nodes;
    this.deduplicationKey = deduplicationKey;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Makes enqueueing the whole graph idempotent. The key is scoped to its first job's type. */
  public JobGraph withDeduplicationKey(String key) {
    return new JobGraph(nodes, Require.key("The deduplication key", key));
  }

  /** The jobs in enqueue order: as they were added, but each after those that it waits for. */
  public List<Node> nodes() {
    return nodes;
  }

  public Optional<String> deduplicationKey() {
    return Optional.ofNullable(deduplicationKey);
  }

  /** Gathers a graph's jobs, in any order. */
  public static final class Builder {
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Integer> indexes = new HashMap<>();

    private Builder() {}

    /**
     * Adds a job that waits for the jobs named, and can read their outputs: a parent waits for its
     * children.
     */
    public Builder add(String name, NewJob<?> job, String... after) {
      Require.name("A job's name in a graph", name);
      Require.present("The list of dependencies", after);
      if (Require.present("The job", job).deduplicationKey().or(job::uniqueKey).isPresent()) {
        throw new IllegalArgumentException(
            "Job \"%s\" has a deduplication key or a unique key. Give the whole graph a deduplication key instead."
                .formatted(name));
      }
      if (indexes.putIfAbsent(name, nodes.size()) != null) {
        throw new IllegalArgumentException("The graph has two jobs named \"" + name + "\".");
      }
      nodes.add(new Node(name, job, Arrays.stream(after).distinct().toList()));
      return this;
    }

    /**
     * Checks the graph.
     *
     * @throws IllegalArgumentException if it is empty, has a cycle, or names a job that it lacks
     */
    public JobGraph build() {
      Require.positive("The number of jobs in a graph", nodes.size());
      int[] unplaced = nodes.stream().mapToInt(node -> node.after().size()).toArray();
      Map<Integer, List<Integer>> dependents = new HashMap<>();
      PriorityQueue<Integer> placeable = new PriorityQueue<>();
      for (int i = 0; i < nodes.size(); i++) {
        for (String name : nodes.get(i).after()) {
          dependents.computeIfAbsent(indexOf(name, nodes.get(i)), k -> new ArrayList<>()).add(i);
        }
        if (unplaced[i] == 0) {
          placeable.add(i);
        }
      }
      List<Node> ordered = new ArrayList<>();
      while (!placeable.isEmpty()) {
        int next = placeable.remove();
        ordered.add(nodes.get(next));
        for (int dependent : dependents.getOrDefault(next, List.of())) {
          if (--unplaced[dependent] == 0) {
            placeable.add(dependent);
          }
        }
      }
      if (ordered.size() < nodes.size()) {
        throw new IllegalArgumentException("The graph has a cycle: " + cycle(unplaced) + ".");
      }
      return new JobGraph(List.copyOf(ordered), null);
    }

    private int indexOf(String name, Node dependent) {
      Integer index = indexes.get(name);
      if (index == null) {
        throw new IllegalArgumentException(
            "Job \"%s\" waits for \"%s\", which is not in the graph."
                .formatted(dependent.name(), name));
      }
      return index;
    }

    /** Every job that could not be placed waits for another such, so following them comes round. */
    private String cycle(int[] unplaced) {
      Set<String> path = new LinkedHashSet<>();
      Node node =
          nodes.get(
              IntStream.range(0, unplaced.length)
                  .filter(i -> unplaced[i] > 0)
                  .findFirst()
                  .orElseThrow());
      while (path.add(node.name())) {
        Node from = node;
        node =
            nodes.get(
                node.after().stream()
                    .map(name -> indexOf(name, from))
                    .filter(i -> unplaced[i] > 0)
                    .findFirst()
                    .orElseThrow());
      }
      String first = node.name();
      return Stream.concat(path.stream().dropWhile(name -> !name.equals(first)), Stream.of(first))
          .collect(Collectors.joining("\" waits for \"", "\"", "\""));
    }
  }
}
