package dev.catbird.micrometer;

import dev.catbird.job.Enqueued;
import dev.catbird.job.NewJob;
import dev.catbird.job.SendInterceptor;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Counts and times what is enqueued and published. */
final class SendMeters implements SendInterceptor {
  private final Bounded<TypeTags, Results> enqueued;
  private final Results published;
  private final Calls enqueues;
  private final Calls publishes;

  SendMeters(MeterRegistry registry) {
    this.enqueued = TypeTags.meters(tags -> new Results(registry, Metric.JOBS_ENQUEUED, tags));
    this.published = new Results(registry, Metric.MESSAGES_PUBLISHED, Tags.empty());
    this.enqueues = new Calls(registry, Tags.of("operation", "enqueue"));
    this.publishes = new Calls(registry, Tags.of("operation", "publish"));
  }

  @Override
  public List<Enqueued> enqueue(List<NewJob<?>> jobs, Supplier<List<Enqueued>> proceed) {
    List<Enqueued> answers = enqueues.time(proceed);
    for (int i = 0; i < jobs.size(); i++) {
      count(jobs.get(i), answers.get(i).duplicate());
    }
    return answers;
  }

  @Override
  public List<Published> publish(List<NewMessage> messages, Supplier<List<Published>> proceed) {
    List<Published> answers = publishes.time(proceed);
    answers.forEach(answer -> published.of(answer.duplicate()).increment());
    return answers;
  }

  void addedByHandler(List<NewJob<?>> jobs, List<NewMessage> messages) {
    jobs.forEach(job -> count(job, false));
    published.added.increment(messages.size());
  }

  private void count(NewJob<?> job, boolean duplicate) {
    enqueued.get(TypeTags.of(job.type())).of(duplicate).increment();
  }

  private record Results(Counter added, Counter duplicates) {
    Results(MeterRegistry registry, Metric metric, Tags tags) {
      this(
          metric.counter(registry, tags.and("result", "added")),
          metric.counter(registry, tags.and("result", "duplicate")));
    }

    Counter of(boolean duplicate) {
      return duplicate ? duplicates : added;
    }
  }

  private record Calls(Timer succeeded, Timer failed) {
    Calls(MeterRegistry registry, Tags tags) {
      this(
          Metric.SEND_DURATION.timer(registry, tags.and("outcome", "success")),
          Metric.SEND_DURATION.timer(registry, tags.and("outcome", "error")));
    }

    <R> R time(Supplier<R> call) {
      long start = System.nanoTime();
      Timer timer = failed;
      try {
        R answer = call.get();
        timer = succeeded;
        return answer;
      } finally {
        timer.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
      }
    }
  }
}
