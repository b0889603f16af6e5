package dev.catbird.testing;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.runtime.ManualEngine;
import dev.catbird.internal.runtime.Plan;
import dev.catbird.internal.store.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.MDC;

/** Runs a kit's runtimes until nothing is due, and moves the clock to where something is. */
final class Runner {
  private final TestClock clock;
  private final List<ManualEngine> engines = new ArrayList<>();
  private final RunRecorder recorder = new RunRecorder();
  private final AtomicBoolean running = new AtomicBoolean();
  private Instant now = Instant.EPOCH;
  private int maxSteps = 1000;

  Runner(TestClock clock) {
    this.clock = clock;
  }

  void setMaxSteps(int steps) {
    maxSteps = steps;
  }

  void start(Installation installation, Plan plan) {
    readClock();
    engines.add(new ManualEngine(installation, plan, recorder, () -> Micros.of(now) * 1000));
  }

  RunReport runUntil(Instant end) {
    if (engines.isEmpty()) {
      throw new IllegalStateException(
          "The kit has no handlers to run. Call start(catbird.runtime().handle(...)) first, or only move the time with clock().skip.");
    }
    if (!running.compareAndSet(false, true)) {
      throw new IllegalStateException(
          "The kit is running already. A handler or a second thread cannot run it too.");
    }
    // A runtime treats the thread as its own, and clears both after each call.
    Map<String, String> context = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
    boolean interrupted = Thread.interrupted();
    try {
      recorder.reset();
      run(end);
      return recorder.report();
    } finally {
      MDC.setContextMap(context);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      running.set(false);
    }
  }

  void close() {
    engines.forEach(ManualEngine::close);
    engines.clear();
  }

  private void run(Instant end) {
    readClock();
    int steps = 0;
    while (true) {
      if (round()) {
        if (++steps > maxSteps) {
          throw endless();
        }
      } else if (now.isBefore(end)) {
        moveTowards(end);
      } else {
        return;
      }
    }
  }

  private boolean round() {
    boolean more = false;
    for (ManualEngine engine : engines) {
      more |= engine.round();
      recorder.rethrowFailedAssertion();
    }
    return more;
  }

  private void moveTowards(Instant end) {
    // A handler may have moved the clock, to seem slow.
    readClock();
    List<Instant> stops = new ArrayList<>(List.of(end));
    engines.forEach(engine -> engine.untilDue().map(now::plus).ifPresent(stops::add));
    Instant next = Collections.min(stops);
    if (next.isAfter(now)) {
      clock.set(next);
      readClock();
    }
  }

  private void readClock() {
    Instant time = clock.instant();
    if (!engines.isEmpty() && time.isBefore(now)) {
      throw new IllegalStateException(
          "The clock was set back by %s after the kit had started. Set it before start."
              .formatted(Duration.between(time, now)));
    }
    now = time;
  }

  private AssertionError endless() {
    List<RunReport.Attempt> attempts = recorder.report().attempts();
    String last =
        Listing.of(
            attempts.subList(Math.max(0, attempts.size() - 5), attempts.size()),
            a -> "job %d of type \"%s\": %s".formatted(a.jobId(), a.type(), a.ending()));
    return new AssertionError(
        ("Work is still due after %d steps, at %s. A handler or consumer may be feeding itself, or a schedule ticking often, which clock().skip jumps past; if"
                + " there is that much to do, raise the limit with withMaxSteps.%s")
            .formatted(maxSteps, now, last.isEmpty() ? "" : " The last attempts:" + last));
  }
}
