package dev.catbird.bench;

import dev.catbird.relay.Publisher;

/** What takes an outbox's rows to a publisher: Catbird's relay, or its peer. */
interface OutboxReader extends AutoCloseable {
  /** Called on the empty table, for whatever must exist before the rows do. */
  default void prepare() throws Exception {}

  /** Starts to deliver, and answers with the {@code nanoTime} from which its work counts. */
  long start(Publisher publisher) throws Exception;

  /** Answers with the {@code nanoTime} by which so many events were delivered and done with. */
  long await(int events) throws Exception;
}
