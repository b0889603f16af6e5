package dev.catbird.dashboard.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.catbird.codec.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * JSON laid out for reading, in pieces to colour. Only its start is, whatever its size.
 *
 * @param length of the whole value, in characters
 */
public record JsonText(List<Piece> pieces, boolean cut, int length) {
  /** Values were checked when they became {@link Json}, so this sets no limits of its own. */
  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final int MOST_CHARACTERS = 20_000;
  private static final Pattern PUNCTUATION = Pattern.compile("[\\s,:\\[\\]{}]*");

  private static final DefaultPrettyPrinter LAYOUT =
      new DefaultPrettyPrinter(
              Separators.createDefaultInstance()
                  .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                  .withObjectEmptySeparator("")
                  .withArrayEmptySeparator(""))
          .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);

  /** A token, the punctuation before it, and its class in the style sheet. */
  public record Piece(String before, String token, String kind) {}

  static JsonText of(Json json) {
    List<Piece> pieces = new ArrayList<>();
    StringWriter text = new StringWriter();
    int room = MOST_CHARACTERS;
    try (JsonParser in = FACTORY.createParser(json.text());
        JsonGenerator out =
            FACTORY.createGenerator(text).setPrettyPrinter(LAYOUT.createInstance())) {
      while (room > 0 && in.nextToken() != null) {
        copyToken(in, out);
        out.flush();
        String written = text.getBuffer().substring(0, Math.min(room, text.getBuffer().length()));
        text.getBuffer().setLength(0);
        room -= written.length();
        Matcher before = PUNCTUATION.matcher(written);
        int start = before.lookingAt() ? before.end() : 0;
        pieces.add(
            new Piece(
                written.substring(0, start), written.substring(start), kind(in.currentToken())));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new JsonText(pieces, room == 0, json.text().length());
  }

  /** Numbers keep their digits. */
  public static void copyToken(JsonParser in, JsonGenerator out) throws IOException {
    if (in.currentToken().isNumeric()) {
      out.writeNumber(in.getText());
    } else {
      out.copyCurrentEvent(in);
    }
  }

  private static String kind(JsonToken token) {
    return switch (token) {
      case FIELD_NAME -> "name";
      case VALUE_STRING -> "string";
      default -> "literal";
    };
  }
}
