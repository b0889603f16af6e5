package dev.catbird.internal.stream;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.MessageInserts;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Sessions;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import java.util.Collection;
import java.util.List;

/** Encodes messages, writes them and wakes sequencers. */
public final class Publisher {
  private Publisher() {}

  public static List<Published> publish(
      Installation installation, Sessions sessions, Collection<NewMessage> messages) {
    // Everything is encoded first, so that a bad message is refused before anything is written.
    List<MessageRow> rows = messages.stream().map(installation.payloads()::row).toList();
    return write(installation, sessions, rows);
  }

  public static List<Published> write(
      Installation installation, Sessions sessions, List<MessageRow> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    Inserts.Added added =
        MessageInserts.add(sessions, rows, installation.wakeups().forStream(sessions));
    installation.sequencer().nudge();
    return added.answers(Published::new);
  }
}
