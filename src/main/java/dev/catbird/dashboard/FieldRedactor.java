package dev.catbird.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.catbird.codec.Json;
import dev.catbird.dashboard.internal.JsonText;
import dev.catbird.error.internal.Require;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Replaces the values of fields by their names. */
final class FieldRedactor implements Redactor {
  private static final String HIDDEN = "[redacted]";

  private final List<String> words;

  FieldRedactor(String... words) {
    if (Require.present("The words", words).length == 0) {
      throw new IllegalArgumentException("Name at least one field to hide, such as \"password\".");
    }
    this.words =
        Arrays.stream(words)
            .map(word -> Require.name("A field's name", word).toLowerCase(Locale.ROOT))
            .toList();
  }

  @Override
  public Optional<Json> redact(Content content) {
    boolean mayHoldFields = content.kind() != Kind.ERROR && content.kind() != Kind.PROGRESS;
    StringWriter text = new StringWriter();
    try (JsonParser in = JsonText.FACTORY.createParser(content.value().text());
        JsonGenerator out = JsonText.FACTORY.createGenerator(text)) {
      while (in.nextToken() != null) {
        if (mayHoldFields && in.hasToken(JsonToken.VALUE_STRING) && quotesAWord(in.getText())) {
          out.writeString(HIDDEN);
          continue;
        }
        JsonText.copyToken(in, out);
        if (in.hasToken(JsonToken.FIELD_NAME) && hasAWord(in.currentName())) {
          in.nextToken();
          in.skipChildren();
          out.writeString(HIDDEN);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // By way of bytes, because JSON may escape half a surrogate pair and text may not hold one.
    return Optional.of(Json.of(new String(text.toString().getBytes(UTF_8), UTF_8)));
  }

  /** JSON can be held in a string, as the relay holds its events. */
  private boolean quotesAWord(String value) {
    return value.contains("\"") && hasAWord(value);
  }

  private boolean hasAWord(String text) {
    return words.stream().anyMatch(text.toLowerCase(Locale.ROOT)::contains);
  }
}
