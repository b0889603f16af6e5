package dev.catbird.relay;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * The messages of {@code pgoutput} from a new temporary slot. It answers keepalives itself: the
 * driver's stream, while it blocks, answers one only when the next message has come, and a server
 * that is shutting down waits for that answer and sends no other.
 */
final class WalStream {
  /**
   * The server then asks for an answer every 5 seconds, so a longer silence is a dead connection.
   */
  private static final String SET_TIMEOUT = "SET wal_sender_timeout = '10s'";

  private static final int SILENCE_MILLIS = 30_000;

  private static final String START =
      "START_REPLICATION SLOT \"%s\" LOGICAL 0/0 (proto_version '1', publication_names '%s')";

  private static final long REPORT_EVERY = TimeUnit.SECONDS.toNanos(1);

  /** After a message's kind: two positions and a time. */
  private static final int DATA_HEADER = 1 + 3 * Long.BYTES;

  private final CopyDual copy;
  private long position;
  private long reported = System.nanoTime();

  WalStream(Connection connection, Cdc cdc) throws SQLException {
    PGConnection driver = connection.unwrap(PGConnection.class);
    try (Statement statement = connection.createStatement()) {
      statement.execute(SET_TIMEOUT);
    }
    // This waits for every open transaction, and so comes before the limit on silence.
    driver
        .getReplicationAPI()
        .createReplicationSlot()
        .logical()
        .withSlotName(cdc.slot())
        .withOutputPlugin("pgoutput")
        .withTemporaryOption()
        .make();
    connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
    copy = driver.getCopyAPI().copyDual(START.formatted(cdc.slot(), cdc.publication()));
  }

  /** Waits for the next message, and answers with the letter that says its type. */
  char next() throws SQLException {
    while (true) {
      byte[] bytes = copy.readFromCopy(true);
      if (bytes == null) {
        throw new SQLException("The server ended the replication stream.");
      }
      ByteBuffer message = ByteBuffer.wrap(bytes);
      boolean keepalive = message.get() == 'k';
      position = Math.max(position, message.getLong());
      boolean asked = keepalive && bytes[bytes.length - 1] != 0;
      if (asked || System.nanoTime() - reported > REPORT_EVERY) {
        report();
      }
      if (!keepalive) {
        return (char) bytes[DATA_HEADER];
      }
    }
  }

  /** Says that all so far is written, flushed and applied, which lets the server drop that WAL. */
  private void report() throws SQLException {
    ByteBuffer status = ByteBuffer.allocate(2 + 4 * Long.BYTES);
    status.put((byte) 'r').putLong(position).putLong(position).putLong(position);
    copy.writeToCopy(status.array(), 0, status.capacity());
    copy.flushCopy();
    reported = System.nanoTime();
  }
}
