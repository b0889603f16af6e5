package dev.catbird.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.codec.Json;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.Redactor;
import dev.catbird.dashboard.Redactor.Kind;
import dev.catbird.error.CodecException;
import dev.catbird.error.internal.Require;
import dev.catbird.http.Response;
import dev.catbird.job.JobContent;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Progress;
import dev.catbird.stream.Message;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The one way by which the application's data reaches a page. */
public final class Redaction {
  private static final String HIDDEN = "Redacted";
  private static final ObjectMapper MAPPER = new ObjectMapper(JsonText.FACTORY.copy());

  /** A value as a visitor may see it, or else why there is none. */
  public record Value(Optional<Json> json, String absence) {
    public Optional<JsonText> text() {
      return json.map(JsonText::of);
    }

    public String preview() {
      return json.map(value -> Text.clip(value.text(), 200)).orElse(absence);
    }

    Response download(String name) {
      Json value =
          json.orElseThrow(() -> new Rejection(absence.equals(HIDDEN) ? 403 : 404, absence + "."));
      return Response.of(200, "application/json", value.text().getBytes(UTF_8))
          .withHeader("Content-Disposition", "attachment; filename=\"" + name + ".json\"");
    }
  }

  private final Redactor redactor;
  private final Access viewer;

  Redaction(Redactor redactor, Access viewer) {
    this.redactor = redactor;
    this.viewer = viewer;
  }

  public String error(String source, String text) {
    return text(Kind.ERROR, source, text);
  }

  public String note(JobStatus job) {
    return job.progress()
        .map(Progress::note)
        .filter(note -> !note.isEmpty())
        .map(note -> text(Kind.PROGRESS, job.type(), note))
        .orElse("");
  }

  public Value message(Message message) {
    return value(
        Kind.MESSAGE, message.topic(), () -> Optional.ofNullable(message.payload(Json.class)));
  }

  Value payload(JobStatus job, Optional<JobContent> content) {
    return value(Kind.PAYLOAD, job.type(), () -> content.map(found -> found.payload(Json.class)));
  }

  Value output(JobStatus job) {
    return value(Kind.OUTPUT, job.type(), job::output);
  }

  Optional<Value> headers(String source, Map<String, String> headers) {
    return Optional.of(headers)
        .filter(map -> !map.isEmpty())
        .map(map -> value(Kind.HEADERS, source, () -> Optional.of(encode(new TreeMap<>(map)))));
  }

  private Value value(Kind kind, String source, Supplier<Optional<Json>> stored) {
    Optional<Json> json;
    try {
      json = stored.get();
    } catch (CodecException | IllegalArgumentException e) {
      // SQL can store what the parser refuses.
      return new Value(Optional.empty(), "Too deeply nested or too large to be read");
    }
    return json.map(value -> new Value(redact(kind, source, value), HIDDEN))
        .orElse(new Value(Optional.empty(), "None is stored"));
  }

  private String text(Kind kind, String source, String text) {
    return redact(kind, source, encode(text)).map(Redaction::decode).orElse(HIDDEN);
  }

  private Optional<Json> redact(Kind kind, String source, Json value) {
    Redactor.Content content = new Redactor.Content(kind, source, value, viewer);
    try {
      return Require.present("The redactor's answer", redactor.redact(content));
    } catch (RuntimeException e) {
      // Wrapped, so that its message is never taken for one to show to the visitor.
      throw new IllegalStateException("The redactor failed on the " + content + ".", e);
    }
  }

  private static Json encode(Object value) {
    return Json.of(MAPPER.valueToTree(value).toString());
  }

  private static String decode(Json json) {
    try {
      JsonNode node = MAPPER.readTree(json.text());
      return node.isTextual() ? node.textValue() : json.text();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
