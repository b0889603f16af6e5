package dev.catbird.otel;

import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Carries a context in the headers of jobs and messages. */
record Propagation(TextMapPropagator propagator) implements TextMapGetter<Map<String, String>> {
  Map<String, String> headersOf(Context context) {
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
