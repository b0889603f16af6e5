package dev.catbird.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Refuses what Jackson would write, and that could then not be stored or read. */
final class CheckedGenerator extends JsonGeneratorDelegate {
  CheckedGenerator(JsonGenerator generator) {
    super(generator, false);
  }

  @Override
  public void writeRawValue(String text) throws IOException {
    Json.of(text);
    // The limit on nesting is the whole payload's.
    int depth = getOutputContext().getNestingDepth();
    if (text.length() / 2 + depth
        > JacksonCodec.FACTORY.streamReadConstraints().getMaxNestingDepth()) {
      Json.of("[".repeat(depth) + text + "]".repeat(depth));
    }
    super.writeRawValue(text);
  }

  @Override
  public void writeFieldName(String name) throws IOException {
    if (Json.hasHalfAPair(name)) {
      throw new IllegalArgumentException("A map's key holds half a surrogate pair.");
    }
    super.writeFieldName(name);
  }

  @Override
  public void writeNumber(@Nullable BigInteger number) throws IOException {
    writeNumber(number == null ? null : number.toString());
  }

  @Override
  public void writeNumber(@Nullable BigDecimal number) throws IOException {
    writeNumber(number == null ? null : number.toString());
  }

  @Override
  public void writeNumber(@Nullable String number) throws IOException {
    if (number != null && number.length() > JacksonCodec.MOST_DIGITS) {
      Json.of(number);
    }
    super.writeNumber(number);
  }
}
