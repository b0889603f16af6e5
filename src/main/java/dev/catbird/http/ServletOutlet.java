package dev.catbird.http;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes an event stream to a servlet container, only ever as much as it takes without waiting. */
final class ServletOutlet implements EventStream.Outlet, WriteListener, AsyncListener {
  private static final Logger LOG = LoggerFactory.getLogger(ServletOutlet.class);

  private final AsyncContext async;
  private final ServletOutputStream out;
  private final EventStream stream = new EventStream(this);
  private boolean started;
  private boolean unflushed;

  /** Once this is set, the container may give the output to another request. */
  private boolean ended;

  private ServletOutlet(AsyncContext async, ServletOutputStream out) {
    this.async = async;
    this.out = out;
  }

  static EventStream start(AsyncContext async, ServletOutputStream out) {
    ServletOutlet outlet = new ServletOutlet(async, out);
    async.setTimeout(0);
    async.addListener(outlet);
    out.setWriteListener(outlet);
    return outlet.stream;
  }

  @Override
  public void wake() {
    try {
      if (writeWaiting()) {
        stream.flushed();
      }
    } catch (IOException | IllegalStateException e) {
      stream.drop();
    }
  }

  @Override
  public void end() {
    synchronized (this) {
      ended = true;
    }
    try {
      async.complete();
    } catch (IllegalStateException e) {
      LOG.trace("The container had ended the response already.", e);
    }
  }

  @Override
  public void onWritePossible() {
    // Not before: until the servlet returns, its filters may still be using the response.
    synchronized (this) {
      started = true;
    }
    wake();
  }

  @Override
  public void onError(Throwable error) {
    stream.drop();
  }

  @Override
  public void onError(AsyncEvent event) {
    stream.drop();
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    stream.drop();
  }

  @Override
  public void onComplete(AsyncEvent event) {
    synchronized (this) {
      ended = true;
    }
    stream.drop();
  }

  @Override
  public void onStartAsync(AsyncEvent event) {}

  /** Whether all has left. If not, the container calls {@link #onWritePossible} in time. */
  private synchronized boolean writeWaiting() throws IOException {
    while (started && !ended && out.isReady()) {
      ByteBuffer slice = stream.nextSlice();
      if (slice != null) {
        out.write(slice.array(), slice.arrayOffset(), slice.remaining());
      } else if (unflushed) {
        out.flush();
      } else {
        return true;
      }
      unflushed = slice != null;
    }
    return false;
  }
}
