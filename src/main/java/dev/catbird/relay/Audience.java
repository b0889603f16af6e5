package dev.catbird.relay;

import dev.catbird.internal.report.Listeners;
import dev.catbird.job.Job;
import dev.catbird.job.RuntimeListener;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Tells a relay's listeners of its events, and turns the outcomes of its jobs into such news. */
final class Audience implements RuntimeListener {
  private final Listeners all;

  Audience(List<RuntimeListener> listeners) {
    this.all = new Listeners(listeners);
  }

  void tell(Consumer<RelayListener> news) {
    all.tell(
        listener -> {
          if (listener instanceof RelayListener interested) {
            news.accept(interested);
          }
        });
  }

  void error(String part, Throwable error) {
    all.error(part, error);
  }

  @Override
  public void onRetry(Job<?> job, Throwable error, Duration delay) {
    tell(to -> to.onEventRetry(QueueNames.publisherOf(job.type().name()), job.attempt()));
  }

  @Override
  public void onFailed(Job<?> job, Throwable error) {
    tell(to -> to.onDeadLetter(QueueNames.publisherOf(job.type().name())));
  }
}
