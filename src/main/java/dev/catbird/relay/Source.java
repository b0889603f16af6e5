package dev.catbird.relay;

import dev.catbird.RuntimeBuilder;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.job.Count;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** Where a relay's events come from. */
interface Source {
  /** For an answer from the database; also how long a frozen relay can keep others from a table. */
  Duration TIMEOUT = Duration.ofSeconds(30);

  QueueNames names();

  /** Creates what is missing. */
  void setup(List<Routing> routes);

  /** Checks the set-up, and adds to the runtime what it is to run for this source. */
  void prepare(List<Routing> routes, RuntimeBuilder runtime);

  /** Starts the source's own loops, once the runtime runs. */
  default void start(Supervisor supervisor) {}

  default void stop() throws InterruptedException {}

  /** Stops keeping events for a publisher, and says whether any were being kept. */
  boolean forget(String publisher);

  /** The events that have yet to become jobs. */
  Count backlog();

  default OptionalLong replicationLag() {
    return OptionalLong.empty();
  }
}
