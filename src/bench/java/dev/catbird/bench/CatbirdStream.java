package dev.catbird.bench;

import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import java.util.List;
import java.util.function.Consumer;

/** Catbird's stream with one subscription. Acknowledging settles a message. */
final class CatbirdStream extends CatbirdLibrary {
  static final Contender CONTENDER =
      new Contender(
          "catbird-stream",
          Row.CATBIRD,
          () -> ChildProcess.java(CatbirdStream.class),
          new UnsettledJobs(
              "cb_cursors",
              "position",
              "position < (SELECT max(last_position) FROM $schema.cb_runs)"),
          MaxJobs.ANY,
          Wakeups.ANY_PROCESS);

  /** The setting for the subscription's batch size. Without it, the default applies. */
  static final String READ_SIZE = "readSize";

  @Override
  public void enqueue(Payload payload) {
    catbird().publish(message(payload));
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    catbird().publishAll(payloads.stream().map(this::message).toList());
  }

  private NewMessage message(Payload payload) {
    return NewMessage.of(Topics.of(payload.number(), setting(Topics.COUNT)), payload);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    Subscription all = Subscription.fromOldest("bench");
    int readSize = setting(READ_SIZE);
    catbird()
        .runtime()
        .consume(
            readSize == 0 ? all : all.withBatchSize(readSize),
            messages -> messages.forEach(message -> handler.accept(message.payload(Payload.class))))
        .start();
  }
}
