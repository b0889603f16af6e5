package dev.catbird.workflows;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.support.Wait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** A handler that does what the test has said for the name in the payload, by default nothing. */
final class Tasks implements JobHandler<String> {
  private final Map<String, JobHandler<String>> scripts = new ConcurrentHashMap<>();
  private final Map<String, CountDownLatch> holds = new ConcurrentHashMap<>();
  private final Set<String> broken = ConcurrentHashMap.newKeySet();
  private final List<String> started = new CopyOnWriteArrayList<>();

  @Override
  public void handle(Job<String> job) throws Exception {
    String name = job.payload();
    started.add(name);
    scripts.getOrDefault(name, unscripted -> {}).handle(job);
    holds.getOrDefault(name, new CountDownLatch(0)).await();
    if (broken.contains(name)) {
      throw new PermanentFailureException(name + " is broken");
    }
  }

  void on(String name, JobHandler<String> script) {
    scripts.put(name, script);
  }

  /** Keeps the handler from returning, interruptibly, after its script. */
  void hold(String name) {
    holds.put(name, new CountDownLatch(1));
  }

  void release(String name) {
    holds.get(name).countDown();
  }

  void fail(String name) {
    broken.add(name);
  }

  void mend(String name) {
    broken.remove(name);
  }

  List<String> started() {
    return List.copyOf(started);
  }

  void awaitStart(String name) {
    Wait.until(() -> started.contains(name));
  }
}
