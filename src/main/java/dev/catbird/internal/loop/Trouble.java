package dev.catbird.internal.loop;

import dev.catbird.internal.report.ErrorText;
import java.time.Instant;

/** A loop whose last turn failed, with the latest error and the time of the first in a row. */
public record Trouble(String part, Instant since, Throwable error) {
  /** Makes the public form of a trouble, which lies above this package. */
  @FunctionalInterface
  public interface Form<T> {
    T of(String part, Instant since, String reason);
  }

  /** This trouble with its error in one line that is safe to show. */
  public <T> T as(Form<T> form) {
    return form.of(part, since, ErrorText.brief(error));
  }
}
