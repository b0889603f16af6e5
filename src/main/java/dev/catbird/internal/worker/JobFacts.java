package dev.catbird.internal.worker;

import dev.catbird.job.Job;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What Catbird's own interceptors may know of a job beyond its public methods. */
public final class JobFacts {
  private JobFacts() {}

  /** The error that the attempt ends with whatever its handler does, if there is one by now. */
  public static @Nullable Throwable overridingError(Job<?> job) {
    if (job instanceof Attempt<?> attempt) {
      return attempt.overridingError();
    }
    return job instanceof JobView<?> view ? view.endedWith() : null;
  }

  /** Recognises jobs with this one's headers, without decoding them or keeping its payload. */
  public static Predicate<Job<?>> sameHeadersAs(Job<?> job) {
    if (!(job instanceof JobView<?> view)) {
      return other -> false;
    }
    byte[] stored = view.claim.body().headers();
    return other ->
        other instanceof JobView<?> it && Arrays.equals(stored, it.claim.body().headers());
  }
}
