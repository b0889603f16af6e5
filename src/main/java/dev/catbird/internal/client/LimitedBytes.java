package dev.catbird.internal.client;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Keeps bytes up to a limit. Past it, it counts them for a while, so that an error can say more.
 */
final class LimitedBytes extends OutputStream {
  private static final byte[] NONE = {};
  private static final long COUNTED = 64 << 20;

  private final int limit;
  private byte[] bytes = NONE;
  private long size;

  LimitedBytes(int limit) {
    this.limit = limit;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] more, int offset, int length) throws IOException {
    long start = size;
    size += length;
    if (size <= limit) {
      // Most payloads come in one write, and so are never copied again.
      if (size > bytes.length) {
        bytes = Arrays.copyOf(bytes, (int) Math.min(limit, Math.max(size, 2L * bytes.length)));
      }
      System.arraycopy(more, offset, bytes, (int) start, length);
    } else if (isCutShort()) {
      throw new IOException("The size limit was passed.");
    }
  }

  long size() {
    return size;
  }

  boolean isCutShort() {
    return size > limit + COUNTED;
  }

  /** Only if the size is within the limit. */
  byte[] bytes() {
    return size == bytes.length ? bytes : Arrays.copyOf(bytes, (int) size);
  }
}
