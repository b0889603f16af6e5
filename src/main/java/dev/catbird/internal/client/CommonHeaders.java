package dev.catbird.internal.client;

import dev.catbird.error.internal.Require;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The headers that interceptors give all jobs or messages of one call, encoded once. */
public final class CommonHeaders {
  static final CommonHeaders NONE = new CommonHeaders(Map.of());

  private final Map<String, String> headers;
  private final byte @Nullable [] encoded;

  private CommonHeaders(Map<String, String> headers) {
    this.headers = headers;
    this.encoded = Payloads.encodeHeaders(headers);
  }

  static CommonHeaders of(Map<String, String> headers) {
    return headers.isEmpty() ? NONE : new CommonHeaders(Require.headers(Map.of(), headers));
  }

  /** These together with a job's or message's own, which win. */
  byte @Nullable [] encodeWith(Map<String, String> own) {
    if (own.isEmpty()) {
      return encoded;
    }
    Map<String, String> all = new LinkedHashMap<>(own);
    headers.forEach(all::putIfAbsent);
    return Payloads.encodeHeaders(all);
  }
}
