package dev.catbird.relay;

import dev.catbird.error.internal.Require;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An outbox table, and how a relay hears of its rows. It is an immutable value. */
public final class Outbox {
  private static final int MOST_ROWS = 250_000;

  private final String table;
  private final Duration pollInterval;
  private final int batchSize;
  private final @Nullable Cdc cdc;

  private Outbox(String table, Duration pollInterval, int batchSize, @Nullable Cdc cdc) {
    this.table = table;
    this.pollInterval = pollInterval;
    this.batchSize = batchSize;
    this.cdc = cdc;
  }

  /** The table of this name, as SQL writes it, with or without its schema. */
  public static Outbox table(String name) {
    return new Outbox(
        TableName.checked("The outbox table", name), Duration.ofMillis(500), MOST_ROWS, null);
  }

  /** The longest time between two looks at the table, if nothing is heard: 500 ms by default. */
  public Outbox withPollInterval(Duration interval) {
    Require.atLeast("The poll interval", interval, Duration.ofMillis(1));
    return new Outbox(table, interval, batchSize, cdc);
  }

  /**
   * The most rows that one transaction takes: 250,000 by default, within 64 MiB and a sixteenth of
   * the heap.
   */
  public Outbox withBatchSize(int rows) {
    return new Outbox(
        table, pollInterval, Require.between("The batch size", rows, 1, MOST_ROWS), cdc);
  }

  /** Hears of rows by logical replication, so that the table needs no trigger. */
  public Outbox withCdc(Cdc cdc) {
    return new Outbox(table, pollInterval, batchSize, Require.present("The CDC settings", cdc));
  }

  String table() {
    return table;
  }

  Duration pollInterval() {
    return pollInterval;
  }

  int batchSize() {
    return batchSize;
  }

  @Nullable Cdc cdc() {
    return cdc;
  }
}
