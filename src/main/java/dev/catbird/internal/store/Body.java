package dev.catbird.internal.store;

import org.jspecify.annotations.Nullable;

/** A payload and headers, encoded. */
@SuppressWarnings("ArrayRecordComponent")
public record Body(byte[] payload, byte @Nullable [] headers) {
  int size() {
    return payload.length + (headers == null ? 0 : headers.length);
  }
}
