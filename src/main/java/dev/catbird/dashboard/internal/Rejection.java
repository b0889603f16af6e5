package dev.catbird.dashboard.internal;

/** A request that cannot be served. The visitor sees the message. */
final class Rejection extends RuntimeException {
  private final int status;

  Rejection(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  int status() {
    return status;
  }
}
