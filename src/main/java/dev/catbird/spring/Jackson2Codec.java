package dev.catbird.spring;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.catbird.codec.JsonCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A codec on the application's Jackson 2 mapper. It is stricter in one thing: a constructor's
 * missing primitive is an error, so that a renamed field never becomes 0 or false.
 */
final class Jackson2Codec implements JsonCodec {
  private final JsonCodec writer;
  private final ObjectReader reader;
  private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

  Jackson2Codec(ObjectMapper mapper) {
    boolean omitsZeros =
        mapper.getSerializationConfig().getDefaultPropertyInclusion().getValueInclusion()
            == JsonInclude.Include.NON_DEFAULT;
    this.writer = JsonCodec.jackson(mapper);
    this.reader =
        omitsZeros
            ? mapper.reader()
            : mapper.reader(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
  }

  @Override
  public byte[] encode(Object value, Type type) throws Exception {
    return writer.encode(value, type);
  }

  @Override
  public void encode(Object value, Type type, OutputStream out) throws Exception {
    writer.encode(value, type, out);
  }

  @Override
  public @Nullable Object decode(byte[] json, Type type) throws IOException {
    return readers.computeIfAbsent(type, reader::forType).readValue(json);
  }
}
