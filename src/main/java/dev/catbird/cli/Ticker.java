package dev.catbird.cli;

import dev.catbird.error.CatbirdException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Shows on standard error that long work goes on. Quick work shows nothing. */
final class Ticker {
  private static final Duration ON_TERMINAL = Duration.ofMillis(500);
  private static final Duration IN_FILE = Duration.ofSeconds(5);

  private final Terminal terminal;
  private final Supplier<String> status;
  private final long started = System.nanoTime();
  private final CountDownLatch done = new CountDownLatch(1);
  private int drawn;

  private Ticker(Terminal terminal, Supplier<String> status) {
    this.terminal = terminal;
    this.status = status;
  }

  static <T> T during(Host host, Supplier<String> status, Supplier<T> work) {
    Ticker ticker = new Ticker(host.terminal(), status);
    Thread thread = new Thread(ticker::tick, "catbird-progress");
    thread.setDaemon(true);
    thread.start();
    try {
      return work.get();
    } finally {
      ticker.finish();
    }
  }

  static void during(Host host, String status, Runnable work) {
    during(
        host,
        () -> status,
        () -> {
          work.run();
          return status;
        });
  }

  private void tick() {
    Duration pause = terminal.interactive() ? ON_TERMINAL : IN_FILE;
    try {
      while (!done.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
        Duration spent = Duration.ofNanos(System.nanoTime() - started);
        draw(status.get() + " (" + Times.format(spent.truncatedTo(ChronoUnit.SECONDS)) + ")");
      }
    } catch (InterruptedException | CatbirdException e) {
      // The work meets the same trouble, and reports it.
    }
  }

  private synchronized void draw(String text) {
    if (done.getCount() == 0) {
      return;
    }
    String line = Harmless.line(text);
    terminal.err().print(terminal.interactive() ? erase() + line : line + "\n");
    terminal.err().flush();
    drawn = line.length();
  }

  private synchronized void finish() {
    done.countDown();
    if (terminal.interactive() && drawn > 0) {
      terminal.err().print(erase());
      terminal.err().flush();
    }
  }

  private String erase() {
    return "\r" + " ".repeat(drawn) + "\r";
  }
}
