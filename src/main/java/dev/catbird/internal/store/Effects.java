package dev.catbird.internal.store;

import java.util.List;
import java.util.OptionalLong;

/** What a handler added to its job, to be written with the completion. */
public record Effects(List<MessageRow> messages) {
  public static final Effects NONE = new Effects(List.of());

  public boolean isEmpty() {
    return messages.isEmpty();
  }

  /**
   * Writes several jobs' effects in the transaction that completes those jobs. Nobody is notified:
   * the runtime follows them up once it has seen the commit.
   */
  public static void write(Sessions transaction, List<Effects> all) {
    List<MessageRow> messages = all.stream().flatMap(e -> e.messages().stream()).toList();
    if (!messages.isEmpty()) {
      MessageInserts.add(transaction, messages, OptionalLong.empty());
    }
  }
}
