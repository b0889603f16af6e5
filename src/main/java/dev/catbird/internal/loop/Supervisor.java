package dev.catbird.internal.loop;

import dev.catbird.error.CatbirdException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes background loops, and speaks for them when they fail. An outage hits every loop many times
 * a second, so the log gets one line when trouble starts, one a minute after, and one at its end.
 */
public final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final ThreadLocal<Boolean> OWNED = new ThreadLocal<>();
  private static final long QUIET = TimeUnit.MINUTES.toNanos(1);

  private final BiConsumer<String, Throwable> onError;
  private final Map<String, Trouble> troubles = new ConcurrentHashMap<>();
  private final @Nullable LongSupplier handClock;
  private int unlogged;
  private boolean troubleLogged;
  private long quietUntil = System.nanoTime();

  public Supervisor(BiConsumer<String, Throwable> onError) {
    this(onError, null);
  }

  /** With a clock, in nanoseconds, its loops are driven by hand: they neither start nor rest. */
  public Supervisor(BiConsumer<String, Throwable> onError, @Nullable LongSupplier handClock) {
    this.onError = onError;
    this.handClock = handClock;
  }

  public boolean isByHand() {
    return handClock != null;
  }

  /** For waits that are kept in memory, and that a test must be able to skip. */
  public long nanoTime() {
    return handClock == null ? System.nanoTime() : handClock.getAsLong();
  }

  /** A loop that is yet to be started. */
  public Loop loop(String name, Step step) {
    return new Loop(this, name, step);
  }

  /** A thread that is yet to be started, and that a JVM does not wait for. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(owned(work), "catbird-" + name);
    thread.setDaemon(true);
    return thread;
  }

  /** Marks the thread that runs this work as one of Catbird's. */
  public static Runnable owned(Runnable work) {
    return () -> {
      OWNED.set(true);
      work.run();
    };
  }

  /** Whether this thread is one that a shutdown may have to wait for. */
  public static boolean ownsCurrentThread() {
    return OWNED.get() != null;
  }

  /** Reports an error that a part has met and dealt with. */
  public void report(String part, Throwable error) {
    log(part, error);
    onError.accept(part, error);
  }

  /** The loops that are failing now. */
  public List<Trouble> troubles() {
    return List.copyOf(troubles.values());
  }

  void failed(String part, Throwable error) {
    troubles.merge(
        part,
        new Trouble(part, Instant.now(), error),
        (first, latest) -> new Trouble(part, first.since(), error));
    report(part, error);
  }

  synchronized void recovered(String part) {
    troubles.remove(part);
    if (troubles.isEmpty() && troubleLogged) {
      troubleLogged = false;
      LOG.info("Catbird's {} works again, and no other part is failing.", part);
    }
  }

  private synchronized void log(String part, Throwable error) {
    if (System.nanoTime() - quietUntil < 0) {
      unlogged++;
      return;
    }
    String others = unlogged == 0 ? "" : " (" + unlogged + " more errors since the last such line)";
    if (error instanceof CatbirdException) {
      // Without its cause: the server's own text may quote a payload.
      LOG.warn("Catbird's {} met an error and goes on{}: {}", part, others, error.getMessage());
    } else {
      LOG.error("Catbird's {} met an error and goes on{}.", part, others, error);
    }
    unlogged = 0;
    troubleLogged = !troubles.isEmpty();
    quietUntil = System.nanoTime() + QUIET;
  }
}
