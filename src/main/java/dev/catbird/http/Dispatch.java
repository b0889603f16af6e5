package dev.catbird.http;

import dev.catbird.error.internal.Require;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets a response out of a request, whatever goes wrong with reading or handling it. */
final class Dispatch {
  private static final Logger LOG = LoggerFactory.getLogger(Handler.class);

  interface Source {
    Request read() throws IOException, Refusal;
  }

  private Dispatch() {}

  static Response answer(Handler handler, Source source) throws IOException {
    Request request;
    try {
      request = source.read();
    } catch (Refusal refusal) {
      return refusal.response();
    }
    try {
      return Require.present("The handler's response", handler.handle(request));
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      // Not the rest of the address, which the client chose and which may hold a token.
      LOG.error("The handler at {}/ failed.", request.mountPath(), e);
      return Response.text(500, "The request failed. The server's log has the cause.");
    }
  }
}
