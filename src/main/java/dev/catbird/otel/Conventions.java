package dev.catbird.otel;

import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;

import dev.catbird.internal.report.SafeLog;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;

/** The attributes of OpenTelemetry's messaging conventions, and Catbird's own beside them. */
final class Conventions {
  static final AttributeKey<String> DESTINATION = stringKey("messaging.destination.name");
  static final AttributeKey<String> SUBSCRIPTION =
      stringKey("messaging.destination.subscription.name");
  static final AttributeKey<String> MESSAGE_ID = stringKey("messaging.message.id");
  static final AttributeKey<Long> BATCH_SIZE = longKey("messaging.batch.message_count");
  static final AttributeKey<String> WORKFLOW = stringKey("messaging.message.conversation_id");
  static final AttributeKey<String> JOB_TYPE = stringKey("messaging.catbird.job.type");
  static final AttributeKey<Long> ATTEMPT = longKey("messaging.catbird.job.attempt");
  static final AttributeKey<String> TOPIC = stringKey("messaging.catbird.message.topic");
  static final AttributeKey<Long> POSITION = longKey("messaging.catbird.message.position");
  static final AttributeKey<Long> DUPLICATES = longKey("messaging.catbird.duplicate_count");

  private Conventions() {}

  static AttributesBuilder operation(String name, String type) {
    return Attributes.builder()
        .put("messaging.system", "catbird")
        .put("messaging.operation.name", name)
        .put("messaging.operation.type", type);
  }

  static void fail(Span span, Throwable error) {
    if (span.isRecording()) {
      span.setStatus(StatusCode.ERROR)
          .setAttribute("error.type", error.getClass().getName())
          .recordException(SafeLog.printable(error));
    }
  }
}
