package dev.catbird.internal.report;

import dev.catbird.job.RuntimeListener;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** A runtime's listeners, none of which can do harm by throwing. */
public final class Listeners {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

  private final List<RuntimeListener> listeners;
  private final AtomicBoolean oneHasThrown = new AtomicBoolean();

  public Listeners(List<RuntimeListener> listeners) {
    this.listeners = listeners;
  }

  public boolean isEmpty() {
    return listeners.isEmpty();
  }

  public void error(String part, Throwable error) {
    tell(listener -> listener.onError(part, error));
  }

  public void tell(Consumer<RuntimeListener> event) {
    for (int i = 0; i < listeners.size(); i++) {
      try {
        event.accept(listeners.get(i));
      } catch (Throwable e) {
        // A listener that throws once is likely to throw for every job.
        Level level = oneHasThrown.getAndSet(true) ? Level.DEBUG : Level.ERROR;
        SafeLog.withCause(LOG.atLevel(level), e).log(
            "A listener threw. Later such errors go to DEBUG.");
      }
    }
  }
}
