package dev.catbird.stream;

import java.sql.Connection;

/** Handles one message in a transaction that commits with the record of its delivery. */
@FunctionalInterface
public interface TransactionalMessageHandler {
  /**
   * Handles one attempt. Throwing anything fails it, and rolls back.
   *
   * @param tx as for a {@link TransactionalMessagesHandler}
   */
  void handle(Message message, Connection tx) throws Exception;
}
