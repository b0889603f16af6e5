package dev.catbird.features;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Job;
import dev.catbird.job.RuntimeListener;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A listener that keeps what it hears, one line an event. */
final class Recorder implements RuntimeListener {
  private final List<String> events = new CopyOnWriteArrayList<>();

  @Override
  public void onStarted(Job<?> job) {
    events.add("started " + job.attempt());
  }

  @Override
  public void onCompleted(Job<?> job, Duration took) {
    events.add("completed " + job.attempt());
  }

  @Override
  public void onRetry(Job<?> job, Throwable error, Duration delay) {
    events.add("retry " + job.attempt() + " in " + delay + ": " + error.getMessage());
  }

  @Override
  public void onFailed(Job<?> job, Throwable error) {
    events.add("failed " + job.attempt() + ": " + error.getMessage());
  }

  @Override
  public void onReleased(Job<?> job) {
    events.add("released " + job.attempt());
  }

  @Override
  public void onClaimLost(Job<?> job) {
    events.add("claim lost " + job.attempt());
  }

  @Override
  public void onError(String part, Throwable error) {
    events.add("error in " + part + ": " + error.getMessage());
  }

  /** In order, but for this: a retry that is due at once can run before its cause is reported. */
  void awaitExactly(String... expected) {
    Wait.untilAsserted(() -> assertThat(withRetriesInPlace()).containsExactly(expected));
  }

  private List<String> withRetriesInPlace() {
    List<String> ordered = new ArrayList<>();
    for (String event : events) {
      int next =
          event.startsWith("retry ")
              ? ordered.indexOf("started " + (Integer.parseInt(event.split(" ")[1]) + 1))
              : -1;
      ordered.add(next < 0 ? ordered.size() : next, event);
    }
    return ordered;
  }

  void awaitEvent(String expected) {
    Wait.untilAsserted(() -> assertThat(events).contains(expected));
  }
}
