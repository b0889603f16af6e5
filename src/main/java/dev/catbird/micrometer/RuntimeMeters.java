package dev.catbird.micrometer;

import dev.catbird.job.Job;
import dev.catbird.job.NewJob;
import dev.catbird.job.RuntimeListener;
import dev.catbird.micrometer.JobMeters.Outcome;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;

/** Counts and times what runtimes do. */
final class RuntimeMeters implements RuntimeListener {
  private final SendMeters sends;
  private final Bounded<TypeTags, JobMeters> types;
  private final Bounded<String, Consumer> consumers;
  private final Bounded<String, Counter> errors;

  private record Consumer(Counter messages, Timer duration, Counter failures) {
    Consumer(MeterRegistry registry, Tags tags) {
      this(
          Metric.CONSUMER_MESSAGES.counter(registry, tags),
          Metric.CONSUMER_DURATION.timer(registry, tags),
          Metric.CONSUMER_FAILURES.counter(registry, tags));
    }
  }

  RuntimeMeters(MeterRegistry registry, SendMeters sends) {
    this.sends = sends;
    this.types = TypeTags.meters(tags -> new JobMeters(registry, tags));
    this.consumers = Bounded.byName(name -> new Consumer(registry, Tags.of("subscription", name)));
    this.errors = Bounded.counters(registry, Metric.ERRORS, "part");
  }

  @Override
  public void onStarted(Job<?> job) {
    of(job).started(job);
  }

  @Override
  public void onFinished(Job<?> job, Duration took) {
    of(job).finished(took);
  }

  @Override
  public void onCompleted(Job<?> job, Duration took) {
    of(job).ended(Outcome.COMPLETED);
  }

  @Override
  public void onRetry(Job<?> job, Throwable error, Duration delay) {
    of(job).retried(job.attempt());
  }

  @Override
  public void onFailed(Job<?> job, Throwable error) {
    of(job).ended(Outcome.FAILED);
  }

  @Override
  public void onCancelled(Job<?> job) {
    of(job).ended(Outcome.CANCELLED);
  }

  @Override
  public void onExpired(Job<?> job) {
    of(job).ended(Outcome.EXPIRED);
  }

  @Override
  public void onReleased(Job<?> job) {
    of(job).ended(Outcome.RELEASED);
  }

  @Override
  public void onClaimLost(Job<?> job) {
    of(job).ended(Outcome.CLAIM_LOST);
  }

  @Override
  public void onAdded(Job<?> job, List<NewJob<?>> jobs, List<NewMessage> messages) {
    sends.addedByHandler(jobs, messages);
  }

  @Override
  public void onConsumed(Subscription subscription, int messages, Duration took) {
    Consumer consumer = consumers.get(subscription.name());
    consumer.messages.increment(messages);
    consumer.duration.record(took);
  }

  @Override
  public void onConsumerFailed(Subscription subscription, Throwable error) {
    consumers.get(subscription.name()).failures.increment();
  }

  @Override
  public void onError(String part, Throwable error) {
    errors.get(part).increment();
  }

  private JobMeters of(Job<?> job) {
    return types.get(TypeTags.of(job.type()));
  }
}
