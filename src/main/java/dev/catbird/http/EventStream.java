package dev.catbird.http;

import dev.catbird.error.internal.Require;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open stream of server-sent events to one client. It is thread-safe, and no method waits for
 * the client. Callbacks run on threads that all streams share, so they must not block.
 */
public final class EventStream implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EventStream.class);
  private static final int MAX_WAITING_BYTES = 1 << 20;

  /**
   * Small enough that a client on a slow line is seen to make progress, and that a slice with its
   * framing fits the 4 KiB that the JDK's server would otherwise double for each connection.
   */
  private static final int SLICE_BYTES = 4000;

  private final Outlet outlet;
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private final Queue<ByteBuffer> waiting = new ArrayDeque<>(2);
  private final List<Runnable> whenSent = new ArrayList<>(1);
  private long waitingBytes;
  private boolean writing;
  private boolean closing;
  private boolean stalled;

  /** A server's way to write. Neither method may block. */
  interface Outlet {
    /** Starts to take slices until there are none, then flushes, and calls {@code flushed}. */
    void wake();

    /** Ends the response, even in the middle of a write. It is called once. */
    void end();
  }

  EventStream(Outlet outlet) {
    this.outlet = outlet;
  }

  /**
   * Queues an event. A client for which more than 1 MiB is waiting already is dropped instead; to
   * send more than that, go on in {@link #whenSent}.
   *
   * @return false if the stream is closed
   */
  public boolean send(ServerSentEvent event) {
    byte[] bytes = Require.present("The event", event).bytes();
    boolean fits;
    boolean idle;
    synchronized (this) {
      if (closing) {
        return false;
      }
      fits = waitingBytes <= MAX_WAITING_BYTES;
      idle = !writing;
      writing = true;
      waiting.add(ByteBuffer.wrap(bytes));
      waitingBytes += bytes.length;
    }
    if (!fits) {
      drop();
    } else if (idle) {
      outlet.wake();
    }
    return fits;
  }

  /** Runs an action once nothing is waiting to be written, unless the stream closes first. */
  public void whenSent(Runnable action) {
    Require.present("The action", action);
    synchronized (this) {
      if (closing) {
        return;
      }
      if (writing) {
        whenSent.add(action);
        return;
      }
    }
    run(action);
  }

  /** Runs an action once the stream has ended for whatever reason, or now if it has. */
  @SuppressWarnings("FutureReturnValueIgnored") // run catches what the action throws.
  public void onClose(Runnable action) {
    Require.present("The action", action);
    closed.thenRun(() -> run(action));
  }

  /** Whether it still takes events. A client that has gone is noticed only by a later write. */
  public synchronized boolean isOpen() {
    return !closing;
  }

  /** Ends the stream after the events that are waiting. A browser then reconnects. */
  @Override
  public void close() {
    synchronized (this) {
      closing = true;
      if (writing) {
        return;
      }
    }
    drop();
  }

  void open(Response.Events events) {
    Future<?> heartbeat = Threads.every(events.heartbeat(), this::beat);
    onClose(() -> heartbeat.cancel(false));
    // Some proxies and browsers report no response before its first byte.
    send(ServerSentEvent.HEARTBEAT);
    run(() -> events.onOpen().accept(this));
  }

  /** The next bytes to write, or null if there are none. */
  synchronized @Nullable ByteBuffer nextSlice() {
    ByteBuffer head = waiting.peek();
    if (head == null) {
      return null;
    }
    int length = Math.min(head.remaining(), SLICE_BYTES);
    ByteBuffer slice = head.slice(head.position(), length);
    if (!head.position(head.position() + length).hasRemaining()) {
      waiting.remove();
    }
    waitingBytes -= length;
    stalled = false;
    return slice;
  }

  /** Says that all slices that were taken have left. */
  void flushed() {
    Runnable next;
    synchronized (this) {
      writing = !waiting.isEmpty();
      stalled = false;
      if (writing) {
        next = outlet::wake;
      } else if (closing) {
        next = this::drop;
      } else {
        List<Runnable> actions = List.copyOf(whenSent);
        whenSent.clear();
        next = () -> actions.forEach(this::run);
      }
    }
    next.run();
  }

  /** Ends the stream at once. */
  void drop() {
    synchronized (this) {
      closing = true;
      waiting.clear();
      whenSent.clear();
    }
    if (closed.complete(null)) {
      outlet.end();
    }
  }

  private void beat() {
    Runnable next;
    synchronized (this) {
      if (!writing) {
        next = () -> send(ServerSentEvent.HEARTBEAT);
      } else if (stalled) {
        next = this::drop;
      } else {
        stalled = true;
        return;
      }
    }
    next.run();
  }

  private void run(Runnable callback) {
    try {
      callback.run();
    } catch (RuntimeException e) {
      LOG.error("An event stream's callback failed, and the stream is closed.", e);
      drop();
    }
  }
}
