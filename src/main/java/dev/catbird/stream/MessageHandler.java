package dev.catbird.stream;

/** Handles one message. Throwing anything fails the attempt. */
@FunctionalInterface
public interface MessageHandler {
  void handle(Message message) throws Exception;
}
