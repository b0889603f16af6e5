package dev.catbird.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import java.io.IOException;

/** Refuses the two things that Jackson would write, and that could then not be stored or read. */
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
    if (name.chars().anyMatch(c -> Character.isSurrogate((char) c))
        && !UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException("A map's key holds half a surrogate pair.");
    }
    super.writeFieldName(name);
  }
}
