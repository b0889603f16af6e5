package dev.catbird.cli;

/** The exit codes, which scripts rely on. */
enum Exit {
  OK(0, "Done."),
  FAILED(1, "It failed for another reason."),
  USAGE(2, "A command, option or value is wrong."),
  CONFIG(3, "The configuration file is wrong."),
  UNREACHABLE(4, "The database cannot be reached, or refused the login."),
  SCHEMA(5, "The schema is missing or of another version."),
  NOT_FOUND(6, "What was named does not exist."),
  REFUSED(7, "It was not confirmed, or the state does not allow it."),
  TIMEOUT(8, "A wait ran out.");

  private final int code;
  private final String meaning;

  Exit(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  int code() {
    return code;
  }

  String meaning() {
    return meaning;
  }
}
