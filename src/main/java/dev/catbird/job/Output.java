package dev.catbird.job;

import dev.catbird.error.internal.Require;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares what jobs of one type produce. Made by {@link JobType#output}.
 *
 * @param <T> the output's type
 */
@SuppressWarnings("UnusedTypeParameter") // It types the values that handlers set and read.
public final class Output<T> {
  private final String jobType;
  private final List<String> jobTypes;
  private final Type valueType;

  Output(String jobType, List<String> formerNames, Type valueType) {
    this.jobTypes = Stream.concat(Stream.of(jobType), formerNames.stream()).toList();
    this.jobType = jobType;
    this.valueType = Require.present("The output's type", valueType);
  }

  /** The name and the former names of the job type that sets this output. */
  public List<String> jobTypes() {
    return jobTypes;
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
