package dev.catbird.internal.report;

import dev.catbird.error.CodecException;
import dev.catbird.error.DatabaseException;
import org.slf4j.spi.LoggingEventBuilder;

/** Puts exceptions in the log without the payloads that some of them quote, and within bounds. */
public final class SafeLog {
  private SafeLog() {}

  public static LoggingEventBuilder withCause(LoggingEventBuilder line, Throwable error) {
    // The causes of these two quote payloads.
    if (error instanceof CodecException || error instanceof DatabaseException) {
      return line.setCause(new Summary(error.toString()));
    }
    return line.setCause(ErrorText.isModest(error) ? error : new Summary(ErrorText.of(error)));
  }

  /** Stands in the log for an exception that must not be printed whole. */
  private static final class Summary extends Exception {
    Summary(String text) {
      super(text, null, false, false);
    }
  }
}
