package dev.catbird.wire;

import dev.catbird.error.CatbirdException;

/** A token has expired, or was not signed with an accepted secret. The message never holds it. */
public final class InvalidTokenException extends CatbirdException {
  InvalidTokenException(String message) {
    super(message);
  }
}
