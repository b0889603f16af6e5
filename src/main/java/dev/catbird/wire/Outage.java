package dev.catbird.wire;

import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs when reads of the stream begin to fail and when they work again, and nothing between. */
final class Outage {
  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

  private final AtomicBoolean failing = new AtomicBoolean();

  void failed(Throwable error) {
    if (!failing.getAndSet(true)) {
      LOG.warn("Wire cannot read the stream, and keeps trying. Pages wait meanwhile.", error);
    }
  }

  void worked() {
    if (failing.getAndSet(false)) {
      LOG.info("Wire reads the stream again.");
    }
  }
}
