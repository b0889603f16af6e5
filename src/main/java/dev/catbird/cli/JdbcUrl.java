package dev.catbird.cli;

import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the {@code postgres://} URLs that hosting services hand out into JDBC URLs. */
public final class JdbcUrl {
  // Not java.net.URI: it cannot parse a list of hosts, or a host name with an underscore.
  private static final Pattern POSTGRES_URL =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<hosts>[^/?]*)(?:/(?<database>[^?]*))?(?:\\?(?<query>.*))?");

  private JdbcUrl() {}

  /** Accepts a JDBC URL, which is returned as it is, or a {@code postgres(ql)://} one. */
  public static String from(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      return url;
    }
    Matcher parts = POSTGRES_URL.matcher(url);
    if (!parts.matches()) {
      // The URL stays out of the message, since it may hold a password.
      throw new IllegalArgumentException(
          "A database URL must start with jdbc:postgresql:, postgres:// or postgresql://.");
    }
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String credential : new String[] {"user", "password"}) {
      if (!part(parts, credential).isEmpty()) {
        query.add(credential + "=" + part(parts, credential).replace("&", "%26"));
      }
    }
    if (!part(parts, "query").isEmpty()) {
      query.add(
          part(parts, "query")
              // The driver would pass over libpq's names for these in silence.
              .replaceAll("(^|&)application_name=", "$1ApplicationName=")
              .replaceAll("(^|&)connect_timeout=", "$1connectTimeout=")
              .replaceAll("(^|&)channel_binding=", "$1channelBinding="));
    }
    String hosts = part(parts, "hosts").isEmpty() ? "localhost" : part(parts, "hosts");
    return "jdbc:postgresql://" + hosts + "/" + part(parts, "database") + query;
  }

  // The driver undoes percent-encoding itself, but would also read a plus as a space.
  private static String part(Matcher parts, String name) {
    String text = parts.group(name);
    return text == null ? "" : text.replace("+", "%2B");
  }
}
