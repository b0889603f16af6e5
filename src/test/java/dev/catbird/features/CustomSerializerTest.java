package dev.catbird.features;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.catbird.codec.JsonCodec;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.junit.jupiter.api.Test;

class CustomSerializerTest {
  @JsonSerialize(using = PriceWriter.class)
  record Price() {}

  static final class PriceWriter extends JsonSerializer<Price> {
    @Override
    public void serialize(Price price, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeStartArray();
      out.writeNumber((BigDecimal) null);
      out.writeNumber((BigInteger) null);
      out.writeNumber(new BigDecimal("1.50"));
      out.writeEndArray();
    }
  }

  @Test
  void anAbsentNumberIsWrittenAsNull() throws Exception {
    assertThat(new String(JsonCodec.standard().encode(new Price(), Price.class), UTF_8))
        .isEqualTo("[null,null,1.50]");
  }
}
