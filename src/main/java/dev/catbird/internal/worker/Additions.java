package dev.catbird.internal.worker;

import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.MessageRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Gathers what a handler adds to its job. */
final class Additions {
  private final List<MessageRow> messages = new ArrayList<>();

  void publish(MessageRow message) {
    messages.add(message);
  }

  Effects effects() {
    return new Effects(Collections.unmodifiableList(messages));
  }
}
