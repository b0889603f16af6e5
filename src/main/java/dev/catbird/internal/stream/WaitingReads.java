package dev.catbird.internal.stream;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.stream.Page;
import dev.catbird.stream.internal.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Reads that wait for a message. However many there are, they use only a few connections. */
public final class WaitingReads {
  private final Installation installation;
  private final Reader reader;
  private final Semaphore connections = new Semaphore(3, true);

  public WaitingReads(Installation installation) {
    this.installation = installation;
    this.reader = new Reader(installation, installation.database());
  }

  public Page read(long after, int limit, Duration wait, Patterns patterns) {
    long deadline = System.nanoTime() + Require.notNegative("The wait", wait).toNanos();
    Page page = limited(() -> reader.read(after, limit, patterns));
    while (page.messages().isEmpty() && deadline - System.nanoTime() > 0) {
      Waiter waiter = new Waiter(page.position(), patterns);
      Interrupts.unchecked(
          "waiting for a message",
          () -> waiter.await(installation.sequencer(), deadline - System.nanoTime()));
      page =
          waiter.hasArrived()
              ? limited(() -> reader.scan(waiter.position(), limit, patterns))
              : new Page(after, List.of(), waiter.position());
    }
    return new Page(after, page.messages(), page.position());
  }

  private Page limited(Supplier<Page> read) {
    installation.lifetime().requireOpen();
    Interrupts.unchecked("waiting to read", connections::acquire);
    try {
      return read.get();
    } finally {
      connections.release();
    }
  }
}
