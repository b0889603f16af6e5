package dev.catbird.job;

import java.time.Instant;

/**
 * Why an attempt failed.
 *
 * @param attempt the attempt's number, from 1; or 0 if a dependency ended the job
 * @param failedAt when the failure was recorded
 * @param text the exception with its stack trace and causes, cut to 8,192 characters
 */
public record JobError(int attempt, Instant failedAt, String text) {
  /** The first line of the text: the exception's class and the start of its message. */
  public String summary() {
    return text.lines().findFirst().orElse("");
  }
}
