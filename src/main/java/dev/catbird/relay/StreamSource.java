package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.codec.Json;
import dev.catbird.error.CodecException;
import dev.catbird.internal.store.Database;
import dev.catbird.job.Count;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Topics of the stream as a relay's source. Each publisher has a subscription of its own. */
final class StreamSource implements Source {
  private final Catbird catbird;
  private final Database database;
  private final Subscription subscription;
  private final QueueNames names;

  StreamSource(Catbird catbird, Database database, Subscription subscription) {
    this.catbird = catbird;
    this.database = database.impatient(TIMEOUT);
    this.subscription = subscription;
    this.names = new QueueNames(subscription.name());
  }

  @Override
  public QueueNames names() {
    return names;
  }

  @Override
  public void setup(List<Routing> routes) {
    // A subscription is stored when it first starts.
  }

  @Override
  public void prepare(List<Routing> routes, RuntimeBuilder runtime) {
    for (Routing route : routes) {
      runtime.consumeInTransaction(
          subscriptionOf(route),
          (messages, tx) -> {
            List<String[]> events =
                messages.stream().map(StreamSource::event).filter(route.filter()).toList();
            catbird.on(tx).enqueueAll(route.jobs(names, events));
          });
    }
  }

  @Override
  public boolean forget(String publisher) {
    return catbird.deleteCursor(names.of(publisher));
  }

  @Override
  public Count backlog() {
    return new Count(
        database.run(session -> catbird.on(session.connection()).cursors()).stream()
            .filter(cursor -> names.includes(cursor.name()))
            .mapToLong(CursorStatus::lag)
            .max()
            .orElse(0),
        true);
  }

  private Subscription subscriptionOf(Routing route) {
    String name = names.of(route.publisher());
    String[] patterns = subscription.patterns().toArray(String[]::new);
    return (subscription.startsFromOldest()
            ? Subscription.fromOldest(name, patterns)
            : Subscription.fromNow(name, patterns))
        .withBatchSize(subscription.batchSize())
        .withBackoff(subscription.firstBackoff(), subscription.longestBackoff())
        .withClaimDuration(subscription.claimDuration())
        .withTimeout(subscription.timeout());
  }

  private static String[] event(Message message) {
    // With the time, so that two installations which feed one receiver share no id.
    String origin = message.id() + " " + message.publishedAt() + " " + message.topic();
    String payload = payload(message);
    return StoredEvent.of(
        UUID.nameUUIDFromBytes(origin.getBytes(UTF_8)).toString(),
        message.topic().split("\\.", 2)[0],
        message.key().orElse(""),
        message.topic(),
        message.publishedAt(),
        StoredEvent.headers(
            payload.equals(StoredEvent.NONE)
                ? Map.of("position", Long.toString(message.position()))
                : message.headers()),
        payload);
  }

  private static String payload(Message message) {
    try {
      String text = message.payload(Json.class).text();
      return text.length() > StoredEvent.LARGEST ? StoredEvent.NONE : text;
    } catch (CodecException | IllegalArgumentException e) {
      return StoredEvent.NONE;
    }
  }
}
