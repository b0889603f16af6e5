package dev.catbird.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.NameTransformer;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes a bean's missing primitive an error. Jackson does that for constructor parameters only, and
 * would leave a field or setter at 0 or false.
 */
final class RequiredPrimitives extends BeanDeserializerModifier {
  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> deserializer) {
    if (!(deserializer instanceof BeanDeserializerBase fields)
        || omitsDefaults(bean.findPropertyInclusion(JsonInclude.Value.empty()))) {
      return deserializer;
    }
    List<List<String>> required = new ArrayList<>();
    for (BeanPropertyDefinition property : bean.findProperties()) {
      SettableBeanProperty settable = fields.findProperty(property.getName());
      if (settable != null
          && settable.getType().isPrimitive()
          && property.couldSerialize()
          && !property.hasConstructorParameter()
          && !omitsDefaults(property.findInclusion())) {
        List<String> names = new ArrayList<>(List.of(property.getName()));
        settable.findAliases(config).stream().map(PropertyName::getSimpleName).forEach(names::add);
        required.add(names);
      }
    }
    return required.isEmpty() ? deserializer : new Checked(deserializer, required);
  }

  private static boolean omitsDefaults(JsonInclude.Value inclusion) {
    return inclusion.getValueInclusion() == JsonInclude.Include.NON_DEFAULT;
  }

  private static final class Checked extends DelegatingDeserializer {
    private final List<List<String>> required;

    Checked(JsonDeserializer<?> delegate, List<List<String>> required) {
      super(delegate);
      this.required = required;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> delegate) {
      return new Checked(delegate, required);
    }

    @Override
    @SuppressWarnings("unchecked")
    public JsonDeserializer<Object> unwrappingDeserializer(NameTransformer names) {
      return (JsonDeserializer<Object>) _delegatee.unwrappingDeserializer(names);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      if (parser.isExpectedStartObjectToken()) {
        parser.nextToken();
      } else if (!parser.hasToken(JsonToken.FIELD_NAME) && !parser.hasToken(JsonToken.END_OBJECT)) {
        return super.deserialize(parser, context);
      }
      TokenBuffer object = context.bufferForInputBuffering(parser);
      Set<String> present = new HashSet<>();
      object.writeStartObject();
      for (; parser.hasToken(JsonToken.FIELD_NAME); parser.nextToken()) {
        present.add(parser.currentName());
        object.copyCurrentStructure(parser);
      }
      object.writeEndObject();
      for (List<String> names : required) {
        if (names.stream().noneMatch(present::contains)) {
          context.reportPropertyInputMismatch(
              handledType(), names.get(0), "Missing primitive field \"%s\"", names.get(0));
        }
      }
      try (JsonParser again = object.asParser(parser)) {
        again.nextToken();
        return super.deserialize(again, context);
      }
    }
  }
}
