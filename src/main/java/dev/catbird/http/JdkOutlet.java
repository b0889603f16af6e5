package dev.catbird.http;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes an event stream to the JDK's server. */
final class JdkOutlet implements EventStream.Outlet {
  private static final BlockingWrites WRITES = new BlockingWrites();

  private final HttpExchange exchange;
  private final JdkLeakWarning leak;
  private final EventStream stream = new EventStream(this);
  private @Nullable Thread writer;
  private boolean ended;

  JdkOutlet(HttpExchange exchange, JdkLeakWarning leak) {
    this.exchange = exchange;
    this.leak = leak;
  }

  EventStream stream() {
    return stream;
  }

  @Override
  public void wake() {
    WRITES.submit(this::write, stream::drop);
  }

  @Override
  public synchronized void end() {
    ended = true;
    if (writer == null) {
      WRITES.submit(this::finish, this::interrupt);
    } else {
      interrupt();
    }
  }

  private void write() {
    synchronized (this) {
      if (ended) {
        return;
      }
      writer = Thread.currentThread();
    }
    boolean written = writeWaiting();
    boolean endedMeanwhile;
    synchronized (this) {
      writer = null;
      endedMeanwhile = ended;
    }
    if (endedMeanwhile) {
      exchange.close();
    } else if (written) {
      stream.flushed();
    } else {
      stream.drop();
    }
  }

  private boolean writeWaiting() {
    try {
      OutputStream out = exchange.getResponseBody();
      for (ByteBuffer slice = stream.nextSlice(); slice != null; slice = stream.nextSlice()) {
        out.write(slice.array(), slice.arrayOffset(), slice.remaining());
        out.flush();
      }
      return true;
    } catch (IOException e) {
      leak.writeFailed();
      return false;
    }
  }

  private void finish() {
    synchronized (this) {
      writer = Thread.currentThread();
    }
    exchange.close();
    synchronized (this) {
      writer = null;
    }
  }

  /** The server writes to a channel, and an interrupt closes that. It has no other way to abort. */
  private synchronized void interrupt() {
    if (writer != null) {
      writer.interrupt();
    }
  }
}
