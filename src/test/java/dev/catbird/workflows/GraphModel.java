package dev.catbird.workflows;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.WAITING;
import static dev.catbird.job.SignalResult.ACCEPTED;
import static dev.catbird.job.SignalResult.ALREADY_SENT;
import static dev.catbird.job.SignalResult.WORKFLOW_ENDED;

import dev.catbird.job.JobState;
import dev.catbird.job.SignalResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random graph, and what the manual says becomes of it, worked out one job at a time. */
final class GraphModel {
  static final int MAX_ATTEMPTS = 2;

  /**
   * @param failures how many of its first starts throw
   * @param hangs whether its first start runs until it is interrupted
   */
  record Node(
      List<Integer> after, boolean anyOutcome, boolean needsSignal, int failures, boolean hangs) {}

  /** What can be seen from outside once nothing moves. */
  record Outcome(JobState workflow, List<JobState> jobs, List<Integer> starts) {}

  private static final class Progress {
    JobState state = WAITING;
    int starts;
    boolean letThrough;
    boolean endedByDependency;
  }

  private final List<Node> nodes = new ArrayList<>();
  private final List<Progress> jobs = new ArrayList<>();
  private boolean signalled;
  private boolean cancelled;

  GraphModel(Random random) {
    for (int size = 2 + random.nextInt(8); nodes.size() < size; ) {
      nodes.add(
          new Node(
              IntStream.range(0, nodes.size()).filter(i -> random.nextInt(3) == 0).boxed().toList(),
              random.nextInt(4) == 0,
              random.nextInt(6) == 0,
              random.nextInt(3) == 0 ? 1 + random.nextInt(4) : 0,
              random.nextInt(10) == 0));
      jobs.add(new Progress());
    }
    settle();
  }

  List<Node> nodes() {
    return nodes;
  }

  Outcome outcome() {
    return new Outcome(
        state(),
        jobs.stream().map(job -> job.state).toList(),
        jobs.stream().map(job -> job.starts).toList());
  }

  SignalResult signal() {
    SignalResult result = state().isFinal() ? WORKFLOW_ENDED : signalled ? ALREADY_SENT : ACCEPTED;
    signalled |= result == ACCEPTED;
    settle();
    return result;
  }

  boolean cancel(int index) {
    Progress job = jobs.get(index);
    if (job.state == COMPLETED || job.state == CANCELLED) {
      return false;
    }
    job.state = CANCELLED;
    settle();
    return true;
  }

  boolean cancelAll() {
    if (state().isFinal()) {
      return false;
    }
    cancelled = true;
    jobs.stream().filter(job -> !job.state.isFinal()).forEach(job -> job.state = CANCELLED);
    return true;
  }

  boolean retry(int index) {
    JobState state = jobs.get(index).state;
    if (cancelled || (state != FAILED && state != CANCELLED)) {
      return false;
    }
    revive(index);
    settle();
    return true;
  }

  private void revive(int index) {
    jobs.get(index).state = WAITING;
    jobs.get(index).endedByDependency = false;
    for (int i = index + 1; i < nodes.size(); i++) {
      if (jobs.get(i).endedByDependency && nodes.get(i).after().contains(index)) {
        revive(i);
      }
    }
  }

  private JobState state() {
    List<JobState> states = jobs.stream().map(job -> job.state).toList();
    if (!states.stream().allMatch(JobState::isFinal)) {
      return RUNNING;
    }
    return cancelled
        ? CANCELLED
        : Stream.of(FAILED, CANCELLED).filter(states::contains).findFirst().orElse(COMPLETED);
  }

  private void settle() {
    for (int i = 0; i < nodes.size(); i++) {
      if (jobs.get(i).state == WAITING) {
        advance(nodes.get(i), jobs.get(i));
      }
    }
  }

  private void advance(Node node, Progress job) {
    List<JobState> before = node.after().stream().map(i -> jobs.get(i).state).toList();
    if (!node.anyOutcome() && (before.contains(FAILED) || before.contains(CANCELLED))) {
      job.state = CANCELLED;
      job.endedByDependency = true;
      return;
    }
    job.letThrough |=
        before.stream().allMatch(JobState::isFinal) && (signalled || !node.needsSignal());
    for (int attempt = 1; job.letThrough && job.state == WAITING; attempt++) {
      job.starts++;
      if (node.hangs() && job.starts == 1) {
        job.state = RUNNING;
      } else if (job.starts > node.failures()) {
        job.state = COMPLETED;
      } else if (attempt == MAX_ATTEMPTS) {
        job.state = FAILED;
      }
    }
  }
}
