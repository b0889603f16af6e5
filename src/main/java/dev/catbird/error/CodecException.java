package dev.catbird.error;

/**
 * Stored JSON does not fit the type that it was read as. The cause may quote the JSON; the message
 * does not.
 */
public final class CodecException extends CatbirdException {
  public CodecException(String message) {
    super(message);
  }

  public CodecException(String message, Throwable cause) {
    super(message, cause);
  }
}
