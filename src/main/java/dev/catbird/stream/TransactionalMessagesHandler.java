package dev.catbird.stream;

import java.sql.Connection;
import java.util.List;

/** Handles a subscription's next messages in a transaction that commits with its cursor. */
@FunctionalInterface
public interface TransactionalMessagesHandler {
  /**
   * Handles one batch.
   *
   * @param tx a pooled connection whose transaction Catbird ends: {@code commit()} and {@code
   *     rollback()} throw
   */
  void handle(List<Message> messages, Connection tx) throws Exception;
}
