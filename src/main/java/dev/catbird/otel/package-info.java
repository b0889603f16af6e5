/** Tracing through OpenTelemetry. */
@NullMarked
package dev.catbird.otel;

import org.jspecify.annotations.NullMarked;
