package dev.catbird.spring;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.catbird.codec.JsonCodec;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * A codec on the application's Jackson 2 mapper. It is stricter in one thing: a constructor's
 * missing primitive is an error, so that a renamed field never becomes 0 or false.
 */
final class Jackson2Codec implements JsonCodec {
  private final ObjectMapper mapper;
  private final ObjectReader reader;

  Jackson2Codec(ObjectMapper mapper) {
    boolean omitsZeros =
        mapper.getSerializationConfig().getDefaultPropertyInclusion().getValueInclusion()
            == JsonInclude.Include.NON_DEFAULT;
    this.mapper = mapper;
    this.reader =
        omitsZeros
            ? mapper.reader()
            : mapper.reader(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
  }

  @Override
  public byte[] encode(Object value, Type type) throws IOException {
    return mapper.writerFor(mapper.constructType(type)).writeValueAsBytes(value);
  }

  @Override
  public @Nullable Object decode(byte[] json, Type type) throws IOException {
    return reader.forType(type).readValue(json);
  }
}
