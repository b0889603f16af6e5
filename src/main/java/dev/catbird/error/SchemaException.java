package dev.catbird.error;

/**
 * Catbird's schema is missing, is of another version than the library, or cannot be migrated as
 * asked.
 */
public final class SchemaException extends CatbirdException {
  public SchemaException(String message) {
    super(message);
  }

  public SchemaException(String message, Throwable cause) {
    super(message, cause);
  }
}
