package dev.catbird.bench;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** The few calls in which one Java job library differs from another. */
interface JavaLibrary {
  int poolSize();

  /** Creates the tables if they are missing. The schema is the pool's search path. */
  void open(DataSource pool, String schema, Map<String, Integer> settings) throws Exception;

  void enqueue(Payload payload);

  void enqueueAll(List<Payload> payloads);

  void startWorkers(Consumer<Payload> handler) throws Exception;

  /** Stops the workers, if any were started, and lets go of the pool. */
  void stop();
}
