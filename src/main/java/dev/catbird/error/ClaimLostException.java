package dev.catbird.error;

/**
 * The job is no longer this handler's: it timed out, or another process took it over. Roll the
 * transaction back, which letting this exception pass does in most frameworks.
 */
public final class ClaimLostException extends CatbirdException {
  public ClaimLostException(String message) {
    super(message);
  }
}
