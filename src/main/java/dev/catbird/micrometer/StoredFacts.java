package dev.catbird.micrometer;

import dev.catbird.internal.admin.QueueAdmin;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.Cursors;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Positions;
import dev.catbird.internal.store.QueueFacts;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.stream.CursorStatus;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Reads how an installation's queues and subscriptions stand, as the values of gauges. */
final class StoredFacts {
  private final Installation installation;
  private final Database database;
  private final Tags tags;

  StoredFacts(Installation installation, Tags tags) {
    this.installation = installation;
    // The public operations would wait for ever on a connection that died without a reset.
    this.database = installation.database().impatient(Duration.ofSeconds(30));
    this.tags = tags;
  }

  Map<Series, Number> read() {
    Map<Series, Number> values = new HashMap<>();
    QueueAdmin queues = new QueueAdmin(installation, database);
    database.run(QueueFacts::names).stream()
        .limit(Bounded.LIMIT)
        .forEach(name -> put(values, queues.status(Queue.named(name))));
    // With no runtime nothing gives positions, and the lag would read 0 just when it matters.
    values.put(new Series(Metric.STREAM_POSITION, tags), Positions.sequence(database).last());
    database.run(Cursors::list).stream()
        .filter(CursorStatus::isSubscription)
        .limit(Bounded.LIMIT)
        .forEach(subscription -> put(values, subscription));
    return values;
  }

  private void put(Map<Series, Number> values, QueueStatus queue) {
    Tags named = tags.and("queue", queue.name());
    queue
        .counts()
        .forEach(
            (state, count) -> {
              Tags all = named.and("state", state.name().toLowerCase(Locale.ROOT));
              values.put(new Series(Metric.QUEUE_JOBS, all), count.value());
            });
    values.put(
        new Series(Metric.QUEUE_LAG, named),
        queue.oldestReadyAge().orElse(Duration.ZERO).toMillis() / 1000.0);
    values.put(new Series(Metric.QUEUE_PAUSED, named), queue.isPaused() ? 1 : 0);
    values.put(new Series(Metric.QUEUE_PROCESSES, named), queue.processes().size());
  }

  private void put(Map<Series, Number> values, CursorStatus subscription) {
    Tags named = tags.and("subscription", subscription.name());
    values.put(new Series(Metric.SUBSCRIPTION_LAG, named), subscription.lag());
    values.put(new Series(Metric.SUBSCRIPTION_FAILURES, named), subscription.failures());
    values.put(
        new Series(Metric.SUBSCRIPTION_HELD, named), subscription.holder().isPresent() ? 1 : 0);
  }
}
