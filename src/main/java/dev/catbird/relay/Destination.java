package dev.catbird.relay;

import dev.catbird.error.internal.Require;

/** The name of a topic or stream, in which {@code {aggregate_type}} stands for the event's. */
record Destination(String template) {
  private static final String VARIABLE = "{aggregate_type}";

  Destination {
    Require.name("The topic's or stream's name", template);
  }

  String of(Event event) {
    return with(event.aggregateType());
  }

  String with(String aggregateType) {
    return template.replace(VARIABLE, aggregateType);
  }
}
