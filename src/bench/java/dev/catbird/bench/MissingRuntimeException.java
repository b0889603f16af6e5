package dev.catbird.bench;

/** A peer cannot run on this machine. The table reports it as not run, with the message. */
final class MissingRuntimeException extends Exception {
  private static final long serialVersionUID = 1;

  MissingRuntimeException(String message) {
    super(message);
  }
}
