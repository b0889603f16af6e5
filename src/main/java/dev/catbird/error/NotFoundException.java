package dev.catbird.error;

/**
 * No job or other record has the given id or name: it never existed, is not yet committed, or
 * retention removed it.
 */
public final class NotFoundException extends CatbirdException {
  public NotFoundException(String message) {
    super(message);
  }
}
