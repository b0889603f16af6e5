package dev.catbird.stream;

import java.util.List;

/** Handles a subscription's next messages. If it throws, they are delivered again. */
@FunctionalInterface
public interface MessagesHandler {
  void handle(List<Message> messages) throws Exception;
}
