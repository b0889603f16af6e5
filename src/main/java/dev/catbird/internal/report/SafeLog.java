package dev.catbird.internal.report;

import dev.catbird.error.CodecException;
import dev.catbird.error.DatabaseException;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;

/** Puts exceptions in the log without the payloads that some of them quote, and within bounds. */
public final class SafeLog {
  private static final int DEEPEST = 20;

  private SafeLog() {}

  public static LoggingEventBuilder withCause(LoggingEventBuilder line, Throwable error) {
    return line.setCause(printable(error));
  }

  /** The exception itself if it may be printed whole, and otherwise one that stands for it. */
  public static Throwable printable(Throwable error) {
    Throwable quoting = firstQuoting(error, 0);
    if (quoting != null) {
      String outer = quoting.equals(error) ? "" : error.getClass().getName() + ", because of ";
      Summary summary = new Summary(outer + quoting);
      summary.setStackTrace(error.getStackTrace());
      return summary;
    }
    return ErrorText.isModest(error) ? error : new Summary(ErrorText.of(error));
  }

  /** The first exception of ours, however it is wrapped, whose own cause quotes a payload. */
  private static @Nullable Throwable firstQuoting(@Nullable Throwable error, int depth) {
    if (error == null || depth == DEEPEST) {
      return null;
    }
    if (error instanceof CodecException || error instanceof DatabaseException) {
      return error;
    }
    Throwable found = firstQuoting(error.getCause(), depth + 1);
    for (Throwable suppressed : error.getSuppressed()) {
      found = found == null ? firstQuoting(suppressed, depth + 1) : found;
    }
    return found;
  }

  /** Stands in the log for an exception that must not be printed whole. */
  private static final class Summary extends Exception {
    Summary(String text) {
      super(text);
      setStackTrace(new StackTraceElement[0]);
    }
  }
}
