package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs to standard error. It is set up in code: a logback.xml would reach the library's users. */
record Logback(Secrets secrets) implements Logging {
  @Override
  public void configure(Level level, Format format) {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setContext(context);
    encoder.setCharset(UTF_8);
    encoder.setLayout(new Line(secrets, format));
    encoder.start();
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();

    // Other libraries dump their settings and requests below WARN.
    Level others = level.compareTo(Level.WARN) > 0 ? level : Level.WARN;
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(convert(others));
    context.getLogger("dev.catbird").setLevel(convert(level));
    if (level == Level.INFO || level == Level.WARN) {
      // It warns twice a second of a broker that is down, which the failed attempts tell as well.
      context.getLogger("org.apache.kafka.clients.NetworkClient").setLevel(convert(Level.ERROR));
    }
  }

  private static ch.qos.logback.classic.Level convert(Level level) {
    return ch.qos.logback.classic.Level.toLevel(level.name());
  }

  static final class Line extends LayoutBase<ILoggingEvent> {
    private final Secrets secrets;
    private final Format format;

    Line(Secrets secrets, Format format) {
      this.secrets = secrets;
      this.format = format;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
      return new LogEntry(
              event.getInstant(),
              event.getLevel().toString(),
              event.getLoggerName(),
              event.getThreadName(),
              String.valueOf(event.getFormattedMessage()),
              Optional.ofNullable(event.getThrowableProxy()).map(ThrowableProxyUtil::asString))
          .format(format, secrets);
    }
  }
}
