package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Drives a Java library in this process. */
final class JavaDriver implements Driver {
  private final JavaLibrary library;
  private HikariDataSource pool;
  private Tally tally;

  JavaDriver(JavaLibrary library) {
    this.library = library;
  }

  /** Serves the library whose class is named, as a {@link ChildProcess}. */
  public static void main(String[] args) throws ReflectiveOperationException {
    Class<? extends JavaLibrary> type = Class.forName(args[0]).asSubclass(JavaLibrary.class);
    ChildProcess.serve(new JavaDriver(type.getDeclaredConstructor().newInstance()));
  }

  @Override
  public void open(Address address, Map<String, Integer> settings) throws Exception {
    pool = address.openPool(library.poolSize());
    library.open(pool, address.schema(), settings);
  }

  DataSource pool() {
    return pool;
  }

  void enqueue(Payload payload) {
    library.enqueue(payload);
  }

  @Override
  public void enqueueAll(int jobs, int batchSize, String text) {
    for (int first = 0; first < jobs; first += batchSize) {
      enqueueBatch(first, Math.min(batchSize, jobs - first), text);
    }
  }

  @Override
  public void enqueueBatch(int first, int jobs, String text) {
    library.enqueueAll(
        IntStream.range(first, first + jobs)
            .mapToObj(number -> Payload.of(number, 0, text))
            .toList());
  }

  @Override
  public void enqueueAtGaps(int[] gapsMillis, String text) throws InterruptedException {
    for (int number = 0; number < gapsMillis.length; number++) {
      Thread.sleep(gapsMillis[number]);
      library.enqueue(Payload.of(number, Payload.nowMicros(), text));
    }
  }

  @Override
  public void startWorkers(int jobs) throws Exception {
    tally = new Tally(jobs);
    library.startWorkers(tally::record);
  }

  @Override
  public int handled() {
    return tally.handled();
  }

  @Override
  public void awaitHandlers() throws InterruptedException {
    tally.awaitAll();
  }

  @Override
  public double[] latenciesMicros() {
    return tally.latenciesMicros();
  }

  @Override
  public void stop() {
    library.stop();
    pool.close();
    if (tally != null) {
      tally.requireNoRepeats();
    }
  }
}
