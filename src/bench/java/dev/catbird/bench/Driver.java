package dev.catbird.bench;

import java.util.Map;

/**
 * What the measures ask of a job library. It is coarse, and its values are JSON, so that the
 * library can be in another process or another language. Jobs are numbered from 0.
 */
interface Driver {
  /** Opens a pool with all its connections, and creates the tables if they are missing. */
  void open(Address address, Map<String, Integer> settings) throws Exception;

  /** Enqueues through the library's bulk call, one batch after another. */
  void enqueueAll(int jobs, int batchSize, String text) throws Exception;

  /** One bulk call, with jobs that are numbered from {@code first}. */
  void enqueueBatch(int first, int jobs, String text) throws Exception;

  /** Enqueues one job after each gap, with the time of the call in its payload. */
  void enqueueAtGaps(int[] gapsMillis, String text) throws Exception;

  /** Starts workers that expect this many jobs. */
  void startWorkers(int jobs) throws Exception;

  /** How many different jobs the workers have run so far. */
  int handled() throws Exception;

  /** Returns once each expected job has run, and throws if progress stops before that. */
  void awaitHandlers() throws Exception;

  /** From the enqueue call to the handler's start, in the order of the jobs' numbers. */
  double[] latenciesMicros() throws Exception;

  /** Stops the workers, closes the pool, and throws if a job ran twice. It can be opened again. */
  void stop() throws Exception;
}
