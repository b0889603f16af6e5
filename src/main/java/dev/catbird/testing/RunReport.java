package dev.catbird.testing;

import dev.catbird.job.JobType;
import java.util.List;
import java.util.Optional;

/**
 * What one call of {@link TestKit#runDue} or {@link TestKit#advance} ran.
 *
 * @param attempts in the order in which they ended
 * @param errors in order: those of failed attempts, consumers and failure hooks
 */
public record RunReport(List<Attempt> attempts, List<Throwable> errors) {
  /** One attempt at a job. {@code type} is its type's name, and {@code number} counts from 1. */
  public record Attempt(
      long jobId, String type, int number, Ending ending, Optional<Throwable> error) {}

  public RunReport {
    attempts = List.copyOf(attempts);
    errors = List.copyOf(errors);
  }

  /** How the attempts at jobs of this type ended, in order. */
  public List<Ending> endings(JobType<?> type) {
    return attempts.stream()
        .filter(attempt -> attempt.type().equals(type.name()))
        .map(Attempt::ending)
        .toList();
  }

  /**
   * Checks that nothing failed, also not an attempt that was made good by a later one.
   *
   * @throws AssertionError with the first error as its cause
   */
  public RunReport assertNoErrors() {
    if (!errors.isEmpty()) {
      throw new AssertionError(
          "Expected no errors, but there were:" + Listing.of(errors, this::describe),
          errors.get(0));
    }
    return this;
  }

  private String describe(Throwable error) {
    return attempts.stream()
            .filter(attempt -> attempt.error().equals(Optional.of(error)))
            .findFirst()
            .map(attempt -> "job %d of type \"%s\": ".formatted(attempt.jobId(), attempt.type()))
            .orElse("")
        + error;
  }
}
