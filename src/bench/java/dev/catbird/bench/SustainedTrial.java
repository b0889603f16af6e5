package dev.catbird.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a contender's workers supplied, minute after minute. One caller enqueues in bulk whenever
 * the backlog has room, so the rate is the one that enqueueing and running can both keep.
 *
 * @param producer if empty, the workers' own process enqueues
 */
record SustainedTrial(
    Contender contender, Map<String, Integer> settings, Optional<Driver> producer) {
  private static final int BACKLOG = Options.scaled(50_000);
  private static final int BATCH = Options.scaled(Drain.FILL_BATCH);

  // Sizes the tally, which needs a bound beforehand.
  private static final long MOST_JOBS_A_MILLISECOND = 1_000;

  /** A minute's rate, and the sizes at its end. */
  record Minute(double rate, long tableBytes, long indexBytes) {}

  /** The rate is over the whole run, until the last job is settled. */
  record Result(int jobs, double rate, double walBytesPerJob, List<Minute> minutes) {
    double bestMinute() {
      return minutes.stream().mapToDouble(Minute::rate).max().orElseThrow();
    }
  }

  Result run(Arena arena, int minutes, int minuteMillis) throws Exception {
    long mostJobs = BACKLOG + MOST_JOBS_A_MILLISECOND * minutes * minuteMillis;
    try (Run run = arena.begin(contender, settings);
        Run other = producer.isPresent() ? run.join(producer.get()) : null) {
      Driver driver = run.driver();
      Driver caller = other == null ? driver : other.driver();
      long start = run.startClock();
      long walBefore = arena.server().walBytes();
      // Workers that found nothing at first might sleep until their next poll.
      driver.enqueueAll(BACKLOG, BATCH, Payload.SMALL_TEXT);
      driver.startWorkers((int) Math.min(Integer.MAX_VALUE, mostJobs));
      int enqueued = BACKLOG;
      List<Minute> passed = new ArrayList<>();
      while (passed.size() < minutes) {
        int before = driver.handled();
        long from = System.nanoTime();
        enqueued =
            supply(caller, driver, enqueued, from + TimeUnit.MILLISECONDS.toNanos(minuteMillis));
        double rate = Run.perSecond(driver.handled() - before, from, System.nanoTime());
        passed.add(new Minute(rate, run.schema().tableBytes(), run.schema().indexBytes()));
        Progress.log("%s, %d of %d: %,.0f/s", contender.name(), passed.size(), minutes, rate);
      }
      Run.awaitHandled(List.of(driver), enqueued);
      double rate = Run.perSecond(enqueued, start, run.awaitNoneUnsettled());
      return new Result(
          enqueued, rate, (double) (arena.server().walBytes() - walBefore) / enqueued, passed);
    }
  }

  /** Returns how many jobs have been enqueued in all. */
  private static int supply(Driver caller, Driver driver, int before, long untilNanos)
      throws Exception {
    int enqueued = before;
    while (System.nanoTime() - untilNanos < 0) {
      if (enqueued - driver.handled() + BATCH > BACKLOG) {
        Thread.sleep(Run.POLL_MILLIS);
      } else {
        caller.enqueueBatch(enqueued, BATCH, Payload.SMALL_TEXT);
        enqueued = Math.addExact(enqueued, BATCH);
      }
    }
    return enqueued;
  }

  @Override
  public String toString() {
    return Row.note(contender, settings) + (producer.isPresent() ? ", fed by another process" : "");
  }
}
