package dev.catbird.spring;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.catbird.codec.JsonCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A codec on the application's Jackson 2 mapper. It departs from it so that a handler gets the
 * values that were sent: times keep their zones and decimals their digits, and a constructor's
 * missing primitive is an error, so that a renamed field never becomes 0 or false.
 */
final class Jackson2Codec implements JsonCodec {
  private final ObjectWriter writer;
  private final ObjectReader reader;
  private final Map<Type, ObjectWriter> writers = new ConcurrentHashMap<>();
  private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

  Jackson2Codec(ObjectMapper mapper) {
    boolean omitsZeros =
        mapper.getSerializationConfig().getDefaultPropertyInclusion().getValueInclusion()
            == JsonInclude.Include.NON_DEFAULT;
    this.writer =
        mapper
            .writer(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
            .without(SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE);
    ObjectReader exact =
        mapper
            .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .without(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE);
    this.reader =
        omitsZeros ? exact : exact.with(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
  }

  @Override
  public byte[] encode(Object value, Type type) throws IOException {
    return writer(type).writeValueAsBytes(value);
  }

  @Override
  public void encode(Object value, Type type, OutputStream out) throws IOException {
    writer(type).writeValue(out, value);
  }

  @Override
  public @Nullable Object decode(byte[] json, Type type) throws IOException {
    return readers.computeIfAbsent(type, reader::forType).readValue(json);
  }

  private ObjectWriter writer(Type type) {
    return writers.computeIfAbsent(
        type, t -> writer.forType(writer.getTypeFactory().constructType(t)));
  }
}
