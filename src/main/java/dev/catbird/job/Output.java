package dev.catbird.job;

import dev.catbird.error.internal.Require;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Declares what jobs of one type produce. Made by {@link JobType#output}.
 *
 * @param <T> the output's type
 */
@SuppressWarnings("UnusedTypeParameter") // It types the values that handlers set and read.
public final class Output<T> {
  private final String jobType;
  private final Type valueType;

  Output(String jobType, Type valueType) {
    this.jobType = jobType;
    this.valueType = Require.present("The output's type", valueType);
  }

  /** The name of the job type that sets this output. */
  public String jobType() {
    return jobType;
  }

  public Type valueType() {
    return valueType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Output<?> that
        && jobType.equals(that.jobType)
        && valueType.equals(that.valueType);
  }

  @Override
  public int hashCode() {
    return jobType.hashCode();
  }

  @Override
  public String toString() {
    return "The output of job type \"" + jobType + "\"";
  }
}
