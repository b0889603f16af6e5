package dev.catbird.error;

import org.jspecify.annotations.Nullable;

/**
 * The root of Catbird's exceptions. A bad argument or a call out of turn throws the JDK's own
 * {@link IllegalArgumentException}, {@link NullPointerException} or {@link IllegalStateException}.
 */
public class CatbirdException extends RuntimeException {
  public CatbirdException(String message) {
    super(message);
  }

  public CatbirdException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
