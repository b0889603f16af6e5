package dev.catbird.support;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Collects what the library logs on one test's threads, while other tests run beside it. */
public final class LogCapture implements AutoCloseable {
  private static final int MAX_PRINTED_EVENTS = 30;
  private static final int MAX_PRINTED_CHARS = 1500;

  // Inherited, so that it follows a test into the threads of the runtimes that it starts.
  private static final ThreadLocal<LogCapture> CURRENT = new InheritableThreadLocal<>();

  static {
    // While another test's thread is starting SLF4J, it hands out stand-ins.
    while (!(LoggerFactory.getILoggerFactory() instanceof LoggerContext)) {
      Thread.yield();
    }
    Logger library = (Logger) LoggerFactory.getLogger("dev.catbird");
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            LogCapture capture = CURRENT.get();
            if (capture != null) {
              event.prepareForDeferredProcessing();
              capture.events.add(event);
            }
          }
        };
    appender.setContext(library.getLoggerContext());
    appender.start();
    library.addAppender(appender);
    library.setLevel(Level.INFO);
    // Tests provoke warnings by the hundred; TestDatabase prints those of a test that failed.
    library.setAdditive(false);
  }

  private final Queue<ILoggingEvent> events = new ConcurrentLinkedQueue<>();

  void start() {
    CURRENT.set(this);
  }

  /** Everything at {@code INFO} or above. */
  public List<ILoggingEvent> events() {
    return List.copyOf(events);
  }

  /** The messages at {@code WARN} or above. */
  public List<String> warnings() {
    return events.stream()
        .filter(event -> event.getLevel().isGreaterOrEqual(Level.WARN))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  @Override
  public void close() {
    CURRENT.remove();
  }

  @Override
  public String toString() {
    return events.stream()
        .limit(MAX_PRINTED_EVENTS)
        .map(LogCapture::describe)
        .collect(Collectors.joining("\n"));
  }

  private static String describe(ILoggingEvent event) {
    IThrowableProxy cause = event.getThrowableProxy();
    String text =
        "%s [%s] %s".formatted(event.getInstant(), event.getThreadName(), event)
            + (cause == null ? "" : "\n" + ThrowableProxyUtil.asString(cause));
    return text.substring(0, Math.min(text.length(), MAX_PRINTED_CHARS));
  }
}
