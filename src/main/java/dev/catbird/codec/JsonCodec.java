package dev.catbird.codec;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.error.internal.Require;
import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns values into JSON and back. It is called from many threads at once, and never for {@link
 * Json} or for a job without a payload.
 */
public interface JsonCodec {
  /** Writes a value that was declared as {@code type} as one JSON value in UTF-8. */
  byte[] encode(Object value, Type type) throws Exception;

  /**
   * Writes the same to a stream, which throws once it is far past the size limit. Override it so
   * that a value which is too large is refused without being held in memory.
   */
  default void encode(Object value, Type type, OutputStream out) throws Exception {
    out.write(encode(value, type));
  }

  /** Reads JSON in UTF-8 as an instance of {@code type}. */
  @Nullable Object decode(byte[] json, Type type) throws Exception;

  /**
   * The default codec, on Jackson. It handles records, beans, {@code java.time} and {@code
   * Optional}, keeps numbers exact and ignores unknown fields. A primitive field that is missing or
   * null is an error, so that a renamed field never becomes 0 or false.
   */
  static JsonCodec standard() {
    return JacksonCodec.STANDARD;
  }

  /** A codec on your own mapper, with its settings as they are. */
  static JsonCodec jackson(ObjectMapper mapper) {
    return new JacksonCodec(Require.present("The mapper", mapper));
  }
}
