package dev.catbird.error;

/**
 * The recorded error of an attempt that outran its type's timeout. Its stack trace is the
 * handler's, at that moment.
 */
public final class HandlerTimeoutException extends CatbirdException {
  public HandlerTimeoutException(String message) {
    super(message);
  }
}
