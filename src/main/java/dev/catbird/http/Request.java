package dev.catbird.http;

import java.net.URI;
import java.net.URISyntaxException;
import java.security.Principal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An HTTP request. It is an immutable copy, which any thread may read at any time. */
public final class Request {
  private final String method;
  private final Target target;
  private final Fields form;
  private final Fields headers;
  private final Client client;

  /** What was asked for. */
  record Target(String mountPath, String path, Fields query) {
    static String encode(String path) {
      try {
        return new URI(null, null, path, null).toASCIIString();
      } catch (URISyntaxException e) {
        throw new IllegalArgumentException("The mount path \"" + path + "\" is no path.", e);
      }
    }
  }

  /** What the server knows of the one who asked. */
  record Client(@Nullable Principal principal, boolean secure, Object nativeRequest) {}

  /** The names of the headers are in lower case. */
  Request(String method, Target target, Fields form, Fields headers, Client client) {
    this.method = method;
    this.target = target;
    this.form = form;
    this.headers = headers;
    this.client = client;
  }

  /** Such as {@code GET}. The answer to a {@code HEAD} is sent without its body. */
  public String method() {
    return method;
  }

  /**
   * Where the handler is mounted, to start links with: percent-encoded, with a servlet's context
   * path, and with no slash at its end. It is empty at the root.
   */
  public String mountPath() {
    return target.mountPath();
  }

  /** The decoded path below the mount path. It starts with a slash, and is "/" at the mount. */
  public String path() {
    return target.path().isEmpty() ? "/" : target.path();
  }

  /** The first value of a query parameter. */
  public Optional<String> query(String name) {
    return target.query().first(name);
  }

  /** Every value of a query parameter, in order; empty if there is none. */
  public List<String> queryValues(String name) {
    return target.query().all(name);
  }

  /**
   * The first value of a field of a URL-encoded {@code POST}. The query's parameters are not among
   * them. A form of more than 256 KiB never reaches a handler: it is answered with status 413.
   */
  public Optional<String> form(String name) {
    return form.first(name);
  }

  /** Every value of a form's field, in order; empty if there is none. */
  public List<String> formValues(String name) {
    return form.all(name);
  }

  /** The first value of a header, whatever the case of its name. */
  public Optional<String> header(String name) {
    return headers.first(name.toLowerCase(Locale.ROOT));
  }

  /** A cookie's value, as it was sent. */
  public Optional<String> cookie(String name) {
    return headers.all("cookie").stream()
        .flatMap(header -> Arrays.stream(header.split(";", -1)))
        .map(String::strip)
        .filter(cookie -> cookie.startsWith(name + "="))
        .map(cookie -> cookie.substring(name.length() + 1))
        .findFirst();
  }

  /** Whom the server, or a filter before the handler, has authenticated. */
  public Optional<Principal> principal() {
    return Optional.ofNullable(client.principal());
  }

  /** Whether the server takes the request to have come over HTTPS. */
  public boolean isSecure() {
    return client.secure();
  }

  /**
   * The server's own {@code HttpExchange} or {@code HttpServletRequest}, if it is of this type, for
   * roles, sessions or the client's address. Use it only until the handler returns.
   */
  public <T> Optional<T> unwrap(Class<T> type) {
    return Optional.of(client.nativeRequest()).filter(type::isInstance).map(type::cast);
  }
}
