package dev.catbird.job;

import dev.catbird.error.internal.Require;

/**
 * How far a job has come.
 *
 * @param fraction from 0 to 1
 * @param note for people to read: up to 1,024 bytes, and may be empty
 */
public record Progress(double fraction, String note) {
  public Progress {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new IllegalArgumentException(
          "The progress is " + fraction + " and must be from 0 to 1.");
    }
    if (!Require.present("The note", note).isEmpty()) {
      Require.key("The note", note);
    }
  }
}
