package dev.catbird.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.http.Request;
import dev.catbird.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The style sheet, scripts and icon. Their addresses change with their content. */
final class Assets {
  private static final Pattern PATH = Pattern.compile("/assets/\\w+/([\\w.]+)");
  private static final String OWN = "/dev/catbird/dashboard/internal/";
  private static final Map<String, String> TYPES =
      Map.of("css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private static @Nullable Assets loaded;

  private final Map<String, String> files =
      Map.of(
          "dashboard.css", read(OWN + "dashboard.css"),
          "dashboard.js", read(OWN + "dashboard.js"),
          "icon.svg", read(OWN + "icon.svg"),
          "htmx.js", htmx());

  private final String version = Integer.toHexString(files.hashCode());

  private Assets() {}

  /** Not in a static initializer, which would bury the error for a missing WebJar. */
  static synchronized Assets load() {
    if (loaded == null) {
      loaded = new Assets();
    }
    return loaded;
  }

  String path(String name) {
    return "/assets/" + version + "/" + name;
  }

  /** Under any version, since a page may come from another process in the middle of a deploy. */
  Optional<Response> find(Request request) {
    Matcher path = PATH.matcher(request.path());
    String name = path.matches() ? path.group(1) : "";
    String type = TYPES.get(name.substring(name.indexOf('.') + 1)) + ";charset=utf-8";
    return Optional.ofNullable(files.get(name))
        .map(text -> Response.of(200, type, text.getBytes(UTF_8)))
        .map(
            found ->
                found.withHeader(
                    "Cache-Control",
                    request.path().equals(path(name))
                        ? "private, max-age=31536000, immutable"
                        : "no-store"));
  }

  private static String htmx() {
    Properties webJar = new Properties();
    try {
      webJar.load(
          new StringReader(read("/META-INF/maven/org.webjars.npm/htmx.org/pom.properties")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return read(
        "/META-INF/resources/webjars/htmx.org/%s/dist/htmx.min.js"
            .formatted(webJar.getProperty("version")));
  }

  private static String read(String resource) {
    // A module sees its own packages through a class, and other jars through its loader.
    try (InputStream in =
        resource.startsWith(OWN)
            ? Assets.class.getResourceAsStream(resource)
            : Assets.class.getClassLoader().getResourceAsStream(resource.substring(1))) {
      if (in == null) {
        throw new IllegalStateException(
            "The dashboard cannot find %s. Add org.webjars.npm:htmx.org 2 and gg.jte:jte-runtime to your dependencies."
                .formatted(resource));
      }
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
