package dev.catbird.internal.client;

/** Whether some part of a {@code Catbird} has been closed. */
public final class Lifetime {
  private volatile boolean over;

  public void end() {
    over = true;
  }

  public boolean isOver() {
    return over;
  }

  public void requireOpen() {
    if (over) {
      throw new IllegalStateException("This Catbird has been closed.");
    }
  }
}
