package dev.catbird.internal.report;

import dev.catbird.error.CatbirdException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.regex.Pattern;

/** An exception as text that PostgreSQL can store: of a bounded size, and without a NUL. */
public final class ErrorText {
  static final int MAX_LENGTH = 8192;

  /** So that a huge message leaves room for the stack trace and the causes. */
  private static final int MAX_LINE = 2000;

  private static final String CUT = "…";

  private static final int MAX_BRIEF = 300;
  private static final Pattern URL = Pattern.compile("(?i)\\b(jdbc:|postgres(ql)?://).*");

  private ErrorText() {}

  /**
   * One line that anyone may see. Only Catbird's own messages are known to quote no payload, and a
   * driver's or pool's words in them may quote a URL with its password.
   */
  public static String brief(Throwable error) {
    if (!(error instanceof CatbirdException) || error.getMessage() == null) {
      return error.getClass().getName();
    }
    String line = error.getMessage().lines().findFirst().orElse("");
    return cut(URL.matcher(line).replaceFirst("(a URL)"), MAX_BRIEF);
  }

  public static String of(Throwable error) {
    StringBuilder text = new StringBuilder();
    try {
      error.printStackTrace(
          new PrintWriter(Writer.nullWriter()) {
            @Override
            public void println(Object line) {
              if (text.length() <= MAX_LENGTH) {
                text.append(cut(String.valueOf(line), MAX_LINE)).append('\n');
              }
            }
          });
    } catch (RuntimeException | Error e) {
      text.append(error.getClass().getName()).append(", which threw when it was printed");
    }
    String all = text.isEmpty() ? error.getClass().getName() : text.toString().stripTrailing();
    return cut(all, MAX_LENGTH).replace('\0', '\uFFFD');
  }

  /** Whether a logger can be handed the exception itself. */
  static boolean isModest(Throwable error) {
    try {
      Throwable cause = error;
      for (int depth = 0; cause != null && depth < 100; depth++, cause = cause.getCause()) {
        if (cause.toString().length() > MAX_LENGTH) {
          return false;
        }
      }
      return true;
    } catch (RuntimeException | Error e) {
      return false;
    }
  }

  private static String cut(String text, int length) {
    if (text.length() <= length) {
      return text;
    }
    int end = length - CUT.length();
    return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end) + CUT;
  }
}
