package dev.catbird.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.http.Response;
import gg.jte.Content;
import gg.jte.TemplateOutput;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** An address within the dashboard, which a template can write as it would a string. */
public record Link(String path, Map<String, String> query) implements Content {
  /** An empty value takes the parameter away. */
  public Link with(String name, Object value) {
    Map<String, String> changed = new LinkedHashMap<>(query);
    changed.put(name, value instanceof Enum<?> constant ? Text.slug(constant) : value.toString());
    changed.remove(name, "");
    return new Link(path, changed);
  }

  Response redirect() {
    return Response.redirect(toString());
  }

  @Override
  public void writeTo(TemplateOutput output) {
    output.writeUserContent(toString());
  }

  @Override
  public String toString() {
    return query.isEmpty()
        ? path
        : query.entrySet().stream()
            .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
            .collect(Collectors.joining("&", path + "?", ""));
  }
}
