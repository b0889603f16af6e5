package dev.catbird.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.catbird.error.internal.Require;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * One JSON value as text. As a payload type it passes the codec by, and is stored as it stands. As
 * a field of a payload it is read back without its white space.
 */
@JsonSerialize(using = Json.Writer.class)
@JsonDeserialize(using = Json.Reader.class)
public final class Json {
  private final String text;

  private Json(String text) {
    this.text = text;
  }

  /**
   * Wraps JSON text.
   *
   * @throws IllegalArgumentException if it is not exactly one JSON value, is nested more than 1,000
   *     deep, has a number of over 100,000 digits, or has a key with half a surrogate pair
   */
  public static Json of(String text) {
    if (hasHalfAPair(Require.present("The JSON text", text))) {
      throw new IllegalArgumentException("The JSON text holds half a surrogate pair.");
    }
    try (JsonParser parser = JacksonCodec.FACTORY.createParser(text)) {
      if (parser.nextToken() == null) {
        throw new IllegalArgumentException("The JSON text is empty.");
      }
      requireReadable(parser);
      while (!parser.getParsingContext().inRoot()) {
        parser.nextToken();
        requireReadable(parser);
      }
      if (parser.nextToken() != null) {
        throw malformed("holds more than one value", parser.currentTokenLocation());
      }
      return new Json(text);
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException("The JSON text passes a limit: " + e.getOriginalMessage());
    } catch (JsonProcessingException e) {
      // Without the cause, which quotes the text.
      throw malformed("is malformed", e.getLocation());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Jackson's parser of bytes, which reads payloads, is stricter than its parser of text. */
  private static void requireReadable(JsonParser parser) throws IOException {
    if (parser.hasToken(JsonToken.FIELD_NAME) && hasHalfAPair(parser.currentName())) {
      throw malformed("has a key with half a surrogate pair", parser.currentTokenLocation());
    }
    if (parser.currentToken().isNumeric()
        && parser.getTextLength() > JacksonCodec.MOST_DIGITS
        && parser.getText().chars().filter(Character::isDigit).count() > JacksonCodec.MOST_DIGITS) {
      throw malformed("passes the limit on a number's digits", parser.currentTokenLocation());
    }
  }

  static boolean hasHalfAPair(String text) {
    // An encoder is slow, and few texts have any surrogate.
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return !UTF_8.newEncoder().canEncode(text);
      }
    }
    return false;
  }

  private static IllegalArgumentException malformed(String how, JsonLocation at) {
    return new IllegalArgumentException(
        "The JSON text %s at line %d, column %d.".formatted(how, at.getLineNr(), at.getColumnNr()));
  }

  public String text() {
    return text;
  }

  /** Two values are equal if their text is, white space and order of keys included. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Json json && text.equals(json.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  static final class Writer extends JsonSerializer<Json> {

    @Override
    public void serialize(Json json, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeRawValue(json.text);
    }
  }

  static final class Reader extends JsonDeserializer<Json> {

    @Override
    public Json deserialize(JsonParser in, DeserializationContext context) throws IOException {
      StringWriter text = new StringWriter();
      try (JsonGenerator out = JacksonCodec.FACTORY.createGenerator(text)) {
        out.copyCurrentStructureExact(in);
      }
      return new Json(text.toString());
    }
  }
}
