package dev.catbird.http;

/** Answers requests. Mount one with {@link JdkAdapter} or {@link ServletAdapter}. */
@FunctionalInterface
public interface Handler {
  /**
   * Called on the server's threads, several at once. An exception is logged, and answered with
   * status 500 and no details.
   */
  Response handle(Request request) throws Exception;
}
