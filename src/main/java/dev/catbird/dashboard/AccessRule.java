package dev.catbird.dashboard;

import dev.catbird.http.Request;
import dev.catbird.http.Response;
import java.util.Optional;

/** Decides who may use a {@link Dashboard}. It is asked for every request, on several threads. */
@FunctionalInterface
public interface AccessRule {
  /** If this throws, the request fails and nothing is shown. */
  Access accessOf(Request request);

  /**
   * An answer to give in place of a page, such as a redirect to a login or a challenge for a
   * password. This is asked first.
   */
  default Optional<Response> signIn(Request request) {
    return Optional.empty();
  }
}
