package dev.catbird.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.Json;
import dev.catbird.error.internal.Require;
import dev.catbird.job.JobError;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import dev.catbird.job.Wait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A row of {@link JobStatuses}. */
@SuppressWarnings("ArrayRecordComponent")
record StoredStatus(
    long id,
    String queue,
    String type,
    JobState state,
    int priority,
    int attempts,
    Instant createdAt,
    Instant dueAt,
    Optional<Instant> endedAt,
    List<JobError> errors,
    List<Wait> waitsFor,
    Optional<String> orderingKey,
    Optional<String> concurrencyKey,
    Optional<Progress> progress,
    Optional<String> process,
    OptionalLong position,
    long workflowId,
    List<Long> dependencies,
    byte @Nullable [] json,
    Decoder decoder)
    implements JobStatus {

  static JobStatus read(ResultSet row, Decoder decoder) throws SQLException {
    long id = row.getLong("id");
    long workflow = Math.max(row.getLong("workflow_id"), row.getLong("dormant_in"));
    return new StoredStatus(
        id,
        row.getString("queue"),
        row.getString("type"),
        JobState.valueOf(row.getString("state")),
        row.getInt("priority"),
        row.getInt("attempts"),
        time(row, "created_at").orElseThrow(),
        time(row, "due_at").orElseThrow(),
        time(row, "ended_at"),
        errors(row),
        waits(row),
        GateKey.text(row.getString("key"), GateKey.ORDERING),
        GateKey.text(row.getString("key"), GateKey.CONCURRENCY),
        row.getString("note") == null
            ? Optional.empty()
            : Optional.of(new Progress(row.getDouble("fraction"), row.getString("note"))),
        Optional.ofNullable(row.getString("process")),
        row.getLong("position") == 0
            ? OptionalLong.empty()
            : OptionalLong.of(row.getLong("position")),
        workflow == 0 ? id : workflow,
        longs(row, "dependencies"),
        row.getBytes("output"),
        decoder);
  }

  @Override
  public <T> Optional<T> output(Output<T> output) {
    if (!Require.present("The output", output).jobTypes().contains(type)) {
      throw new IllegalArgumentException(
          "%s cannot be read from job %d, which is of type \"%s\".".formatted(output, id, type));
    }
    return json == null
        ? Optional.empty()
        : Optional.ofNullable(decoder.decode(output, json, output.valueType()));
  }

  @Override
  public Optional<Json> output() {
    return Optional.ofNullable(json).map(bytes -> Json.of(new String(bytes, UTF_8)));
  }

  @Override
  public String toString() {
    return "Job %d of type \"%s\": %s, attempts: %d".formatted(id, type, state, attempts);
  }

  private static List<Wait> waits(ResultSet row) throws SQLException {
    if (row.getLong("dormant_in") != 0 && row.getBoolean("waits")) {
      return List.of(new Wait.ForFailure(row.getLong("dormant_in")));
    }
    if (row.getLong("turn") != 0) {
      return List.of(new Wait.ForKey(GateKey.text(row.getString("key")), row.getLong("turn")));
    }
    List<Wait> waits = new ArrayList<>();
    longs(row, "live").forEach(job -> waits.add(new Wait.ForJob(job)));
    if (row.getString("signal") != null) {
      waits.add(new Wait.ForSignal(row.getString("signal"), time(row, "deadline")));
    }
    return List.copyOf(waits);
  }

  private static List<JobError> errors(ResultSet row) throws SQLException {
    List<Long> times = longs(row, "error_times");
    if (times.isEmpty()) {
      return List.of();
    }
    Integer[] attempts = (Integer[]) row.getArray("error_attempts").getArray();
    String[] texts = (String[]) row.getArray("error_texts").getArray();
    return IntStream.range(0, texts.length)
        .mapToObj(i -> new JobError(attempts[i], Micros.toInstant(times.get(i)), texts[i]))
        .toList();
  }

  private static List<Long> longs(ResultSet row, String column) throws SQLException {
    return row.getArray(column) == null
        ? List.of()
        : Columns.readLongs(row, row.findColumn(column));
  }

  private static Optional<Instant> time(ResultSet row, String column) throws SQLException {
    return Optional.ofNullable(Columns.readTimeOrNull(row, row.findColumn(column)));
  }
}
