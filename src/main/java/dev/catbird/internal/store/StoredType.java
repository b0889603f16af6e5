package dev.catbird.internal.store;

import dev.catbird.codec.Json;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Signal;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What an enqueue needs to know of a job type, and so all that is stored of one. */
public record StoredType(
    String queue,
    String name,
    @Nullable String signal,
    @Nullable Long signalTimeout,
    @Nullable Long timeToLive) {
  public static StoredType of(JobType<?> type) {
    return new StoredType(
        type.queue().name(),
        type.name(),
        type.signal().map(Signal::name).orElse(null),
        type.signalDeadline().map(Micros::of).orElse(null),
        type.timeToLive().map(Micros::of).orElse(null));
  }

  /** From five columns in the order of this record's components. */
  static StoredType read(ResultSet row, int first) throws SQLException {
    return new StoredType(
        row.getString(first),
        row.getString(first + 1),
        row.getString(first + 2),
        row.getObject(first + 3, Long.class),
        row.getObject(first + 4, Long.class));
  }

  public <T> JobType<T> declare(Class<T> payloadType) {
    JobType<T> type = Queue.named(queue).jobType(name, payloadType);
    type = timeToLive == null ? type : type.withTimeToLive(Micros.toDuration(timeToLive));
    if (signal == null) {
      return type;
    }
    Signal<Json> raw = Signal.named(signal, Json.class);
    return signalTimeout == null
        ? type.withSignal(raw)
        : type.withSignal(raw, Micros.toDuration(signalTimeout));
  }
}
