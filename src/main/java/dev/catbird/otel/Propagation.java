package dev.catbird.otel;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Carries a context in the headers of jobs and messages. */
record Propagation(TextMapPropagator propagator) implements TextMapGetter<Map<String, String>> {
  /** Fits all that the W3C formats must carry, and leaves room within the limit on headers. */
  private static final int MOST_CHARACTERS = 10 * 1024;

  /** Baggage comes from outside, and too much of it must not make an enqueue fail. */
  Map<String, String> headersOf(Context context) {
    Map<String, String> headers = inject(context);
    long size = 0;
    for (Map.Entry<String, String> header : headers.entrySet()) {
      size += header.getKey().length() + header.getValue().length();
    }
    return size > MOST_CHARACTERS
        ? inject(Context.root().with(Span.fromContext(context)))
        : headers;
  }

  private Map<String, String> inject(Context context) {
    Map<String, String> headers = new LinkedHashMap<>();
    propagator.inject(
        context, headers, (to, name, value) -> Objects.requireNonNull(to).put(name, value));
    return headers;
  }

  /** From the root, so that nothing of what this thread did before leaks into a job. */
  Context contextOf(Map<String, String> headers) {
    return headers.isEmpty() ? Context.root() : propagator.extract(Context.root(), headers, this);
  }

  @Override
  @SuppressWarnings("deprecation") // It is abstract in the versions that frameworks still bring.
  public Iterable<String> keys(Map<String, String> headers) {
    return headers.keySet();
  }

  @Override
  public @Nullable String get(@Nullable Map<String, String> headers, String name) {
    return headers == null ? null : headers.get(name);
  }
}
