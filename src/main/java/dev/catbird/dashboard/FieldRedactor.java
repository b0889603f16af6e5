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
    StringWriter text = new StringWriter();
    try (JsonParser in = JsonText.FACTORY.createParser(content.value().text());
        JsonGenerator out = JsonText.FACTORY.createGenerator(text)) {
      while (in.nextToken() != null) {
        JsonText.copyToken(in, out);
        if (in.hasToken(JsonToken.FIELD_NAME)
            && words.stream().anyMatch(in.currentName().toLowerCase(Locale.ROOT)::contains)) {
          in.nextToken();
          in.skipChildren();
          out.writeString("[redacted]");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // By way of bytes, because JSON may escape half a surrogate pair and text may not hold one.
    return Optional.of(Json.of(new String(text.toString().getBytes(UTF_8), UTF_8)));
  }
}
