package dev.catbird.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.core.Oid;

/** Streams rows in the binary format of {@code COPY}, which the server stores as they arrive. */
final class CopyRows {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int BUFFER = 32 << 10;

  /** PostgreSQL counts from the year 2000. */
  private static final long EPOCH = Micros.of(Instant.parse("2000-01-01T00:00:00Z"));

  /** Writes the fields of row {@code index}. */
  @FunctionalInterface
  interface Fields {
    void write(CopyRows row, int index) throws SQLException;
  }

  private final CopyIn copy;
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER);

  private CopyRows(CopyIn copy) {
    this.copy = copy;
  }

  /** Must be part of a transaction that has begun, and that is rolled back if this throws. */
  static void write(Session session, String sql, int columns, int rows, Fields fields) {
    try {
      CopyIn copy =
          session
              .connection()
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn(session.schema().qualify(sql));
      try {
        new CopyRows(copy).writeAll(columns, rows, fields);
      } finally {
        if (copy.isActive()) {
          copy.cancelCopy();
        }
      }
    } catch (SQLException e) {
      throw SqlErrors.translate(e, session.schema());
    }
  }

  CopyRows int2(int value) throws SQLException {
    room(6).putInt(2).putShort((short) value);
    return this;
  }

  CopyRows int8s(List<Long> values) throws SQLException {
    // One dimension, no nulls, the element's type, the length and the lower bound.
    room(24)
        .putInt(20 + 12 * values.size())
        .putInt(1)
        .putInt(0)
        .putInt(Oid.INT8)
        .putInt(values.size())
        .putInt(1);
    for (long value : values) {
      int8(value);
    }
    return this;
  }

  CopyRows int4(int value) throws SQLException {
    room(8).putInt(4).putInt(value);
    return this;
  }

  CopyRows int8(long value) throws SQLException {
    room(12).putInt(8).putLong(value);
    return this;
  }

  CopyRows time(long micros) throws SQLException {
    return int8(micros - EPOCH);
  }

  CopyRows text(@Nullable String text) throws SQLException {
    return bytes(text == null ? null : text.getBytes(UTF_8));
  }

  /** Text or JSON in UTF-8. */
  CopyRows bytes(byte @Nullable [] bytes) throws SQLException {
    room(4).putInt(bytes == null ? -1 : bytes.length);
    if (bytes != null && bytes.length > BUFFER) {
      flush();
      copy.writeToCopy(bytes, 0, bytes.length);
    } else if (bytes != null) {
      room(bytes.length).put(bytes);
    }
    return this;
  }

  private void writeAll(int columns, int rows, Fields fields) throws SQLException {
    // No flags, and no extension of the header.
    buffer.put(SIGNATURE).putInt(0).putInt(0);
    for (int i = 0; i < rows; i++) {
      room(2).putShort((short) columns);
      fields.write(this, i);
    }
    room(2).putShort((short) -1);
    flush();
    copy.endCopy();
  }

  private ByteBuffer room(int bytes) throws SQLException {
    if (buffer.remaining() < bytes) {
      flush();
    }
    return buffer;
  }

  private void flush() throws SQLException {
    copy.writeToCopy(buffer.array(), 0, buffer.position());
    buffer.clear();
  }
}
