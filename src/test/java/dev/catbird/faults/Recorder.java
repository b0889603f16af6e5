package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Job;
import dev.catbird.job.RuntimeListener;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Remembers what a runtime told its listener. */
final class Recorder implements RuntimeListener {
  final Collection<Job<?>> started = new ConcurrentLinkedQueue<>();
  final Collection<Long> lost = new ConcurrentLinkedQueue<>();
  final Collection<Throwable> errors = new ConcurrentLinkedQueue<>();
  final Collection<String> failedParts = new ConcurrentLinkedQueue<>();
  private final AtomicInteger completed = new AtomicInteger();

  List<Long> startedIds() {
    return started.stream().map(Job::id).toList();
  }

  int completed() {
    return completed.get();
  }

  void awaitStarted(int count) {
    Wait.untilAsserted(() -> assertThat(started.size()).isGreaterThanOrEqualTo(count));
  }

  void awaitCompleted(int count) {
    Wait.untilAsserted(() -> assertThat(completed()).isGreaterThanOrEqualTo(count));
  }

  @Override
  public void onStarted(Job<?> job) {
    started.add(job);
  }

  @Override
  public void onCompleted(Job<?> job, Duration took) {
    completed.incrementAndGet();
  }

  @Override
  public void onClaimLost(Job<?> job) {
    lost.add(job.id());
  }

  @Override
  public void onError(String part, Throwable error) {
    errors.add(error);
    failedParts.add(part);
  }
}
