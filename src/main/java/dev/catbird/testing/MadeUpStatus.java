package dev.catbird.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.Json;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Payloads;
import dev.catbird.job.JobError;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import dev.catbird.job.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A dependency of a {@link TestJob}, which ended in its first attempt when that became due. */
@SuppressWarnings("ArrayRecordComponent")
record MadeUpStatus(
    long id,
    String queue,
    String type,
    JobState state,
    Instant dueAt,
    long workflowId,
    byte @Nullable [] json,
    Payloads payloads)
    implements JobStatus {
  static <O> Optional<O> decode(
      Output<O> output, String type, byte @Nullable [] json, Payloads payloads) {
    if (!Require.present("The output", output).jobTypes().contains(type)) {
      throw new IllegalArgumentException(output + " is not that of job type \"" + type + "\".");
    }
    return Optional.ofNullable(json).map(j -> payloads.<O>decode(output, j, output.valueType()));
  }

  @Override
  public <T> Optional<T> output(Output<T> output) {
    return decode(output, type, json, payloads);
  }

  @Override
  public Optional<Json> output() {
    return Optional.ofNullable(json).map(bytes -> Json.of(new String(bytes, UTF_8)));
  }

  @Override
  public int priority() {
    return 0;
  }

  @Override
  public int attempts() {
    return 1;
  }

  @Override
  public Instant createdAt() {
    return dueAt;
  }

  @Override
  public Optional<Instant> endedAt() {
    return Optional.of(dueAt);
  }

  @Override
  public List<JobError> errors() {
    return List.of();
  }

  @Override
  public List<Wait> waitsFor() {
    return List.of();
  }

  @Override
  public Optional<String> orderingKey() {
    return Optional.empty();
  }

  @Override
  public Optional<String> concurrencyKey() {
    return Optional.empty();
  }

  @Override
  public OptionalLong position() {
    return OptionalLong.empty();
  }

  @Override
  public List<Long> dependencies() {
    return List.of();
  }

  @Override
  public Optional<Progress> progress() {
    return Optional.empty();
  }

  @Override
  public Optional<String> process() {
    return Optional.empty();
  }

  @Override
  public String toString() {
    return "Made-up job %d of type \"%s\": %s".formatted(id, type, state);
  }
}
