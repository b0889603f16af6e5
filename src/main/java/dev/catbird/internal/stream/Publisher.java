package dev.catbird.internal.stream;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.CommonHeaders;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.BulkInserts;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.MessageInserts;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Sessions;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;

/** Encodes messages, writes them and wakes sequencers. */
public final class Publisher {
  private Publisher() {}

  public static List<Published> publish(
      Installation installation, Sessions sessions, Collection<NewMessage> messages) {
    List<NewMessage> all =
        messages.stream().map(message -> Require.present("A message", message)).toList();
    return all.isEmpty()
        ? List.of()
        : installation
            .payloads()
            .interceptor()
            .publish(all, () -> encodeAndWrite(installation, sessions, all));
  }

  private static List<Published> encodeAndWrite(
      Installation installation, Sessions sessions, List<NewMessage> all) {
    Payloads payloads = installation.payloads();
    CommonHeaders common = payloads.commonHeaders();
    if (!BulkInserts.suitsMessages(all)) {
      // Everything is encoded first, so that a bad message is refused before anything is written.
      return write(installation, sessions, all.stream().map(m -> payloads.row(m, common)).toList());
    }
    IntFunction<Body> bodies =
        Payloads.bodies(sessions, all.size(), i -> payloads.row(all.get(i), common).body());
    OptionalLong sender = installation.wakeups().forStream(sessions);
    Inserts.Added added =
        sessions.atomically(session -> BulkInserts.addMessages(session, all, bodies, sender));
    installation.sequencer().nudge();
    return added.answers(Published::new);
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
