package dev.catbird.cli;

import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.CatbirdException;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.error.SchemaException;
import java.util.Optional;

/** An error that was foreseen: it is shown as its message, without a stack trace. */
final class Failure extends RuntimeException {
  private static final String FORCE = "forceMigrateDownTo";

  private final Exit exit;

  Failure(Exit exit, String message) {
    super(message);
    this.exit = exit;
  }

  Exit exit() {
    return exit;
  }

  /**
   * The library's errors in the command line's terms; empty for one that nobody foresaw.
   *
   * @param relay whether the command took its settings from a relay's file
   */
  static Optional<Failure> of(Exception e, boolean relay) {
    if (e instanceof Failure failure) {
      return Optional.of(failure);
    }
    return exitFor(e).map(exit -> new Failure(exit, reword(String.valueOf(e.getMessage()), relay)));
  }

  private static Optional<Exit> exitFor(Exception e) {
    if (e instanceof DatabaseException database) {
      // No state at all is the pool's, when it has no connection to give.
      boolean away = database.sqlState().matches("|08...|28...|57P..");
      return Optional.of(away ? Exit.UNREACHABLE : Exit.FAILED);
    }
    if (e instanceof SchemaException) {
      // What force would get past is a sound schema that still holds something.
      return Optional.of(
          String.valueOf(e.getMessage()).contains(FORCE) ? Exit.REFUSED : Exit.SCHEMA);
    }
    if (e instanceof NotFoundException || e instanceof PositionExpiredException) {
      return Optional.of(Exit.NOT_FOUND);
    }
    if (e instanceof AwaitTimeoutException) {
      return Optional.of(Exit.TIMEOUT);
    }
    if (e instanceof IllegalArgumentException) {
      return Optional.of(Exit.USAGE);
    }

    return e instanceof CatbirdException ? Optional.of(Exit.FAILED) : Optional.empty();
  }

  // The library names Java calls as the fix.
  private static String reword(String message, boolean relay) {
    return message
        .replace("catbird.migrate()", relay ? "\"catbird setup\"" : "\"catbird migrate\"")
        .replace(", or call Relay.setup()", "")
        .replaceAll("catbird\\.migrateDownTo\\((\\d+)\\)", "\"catbird migrate down --to $1\"")
        .replace(FORCE, "--force")
        .replace("withSchema", relay ? "the key \"schema\"" : "--schema");
  }
}
