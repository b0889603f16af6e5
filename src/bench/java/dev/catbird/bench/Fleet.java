package dev.catbird.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Several processes, of which this is one, that drain one backlog of Catbird's jobs together. */
final class Fleet implements AutoCloseable {
  private final Arena arena;
  private final List<ChildProcess> children = new ArrayList<>();

  Fleet(Arena arena) {
    this.arena = arena;
  }

  /** Each new process first drains backlogs alone, which compiles its code. */
  void growTo(int processes, int warmUpJobs) throws Exception {
    while (children.size() + 1 < processes) {
      ChildProcess child = ChildProcess.java(CatbirdJobs.class);
      children.add(child);
      Rounds.warmUp("another process", Unit.PER_SECOND, () -> drainAlone(child, warmUpJobs));
    }
  }

  private double drainAlone(ChildProcess child, int jobs) throws Exception {
    try (Run producer = arena.begin(CatbirdJobs.CONTENDER, Map.of());
        Run workers = producer.join(child.driver())) {
      producer.fill(jobs, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      return workers.drain(jobs);
    }
  }

  /** Jobs a second, of all processes together. */
  double drain(int jobs) throws Exception {
    List<Driver> others = children.stream().map(ChildProcess::driver).toList();
    List<Driver> all = Stream.concat(others.stream(), Stream.of(arena.catbird())).toList();
    double rate;
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      run.fill(jobs, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      for (Driver other : others) {
        other.open(run.schema().address(), Map.of());
      }
      long start = run.startClock();
      for (Driver driver : all) {
        driver.startWorkers(jobs);
      }
      Run.awaitHandled(all, jobs);
      rate = Run.perSecond(jobs, start, run.awaitNoneUnsettled());
      run.requireCompleted(jobs);
      for (Driver other : others) {
        other.stop();
      }
    }
    if (Run.handled(all) != jobs) {
      throw new IllegalStateException("Some jobs ran in more than one process.");
    }
    return rate;
  }

  @Override
  public void close() {
    children.forEach(ChildProcess::close);
  }
}
