package dev.catbird.spring;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import java.io.OutputStream;
import java.io.StringWriter;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** As {@link Jackson2Codec}, on Jackson 3, which must also be told how to treat {@link Json}. */
final class Jackson3Codec implements JsonCodec {
  private final JsonMapper mapper;
  private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();
  private final Map<Type, ObjectWriter> writers = new ConcurrentHashMap<>();

  Jackson3Codec(JsonMapper own) {
    JsonMapper.Builder builder =
        own.rebuild()
            .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .addModule(
                new SimpleModule(Json.class.getName())
                    .addSerializer(Json.class, new JsonWriter())
                    .addDeserializer(Json.class, new JsonReader()));
    if (own.serializationConfig().getDefaultPropertyInclusion().getValueInclusion()
        != JsonInclude.Include.NON_DEFAULT) {
      builder
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .annotationIntrospector(
              AnnotationIntrospector.pair(
                  builder.annotationIntrospector(), new RequiredPrimitives()));
    }
    this.mapper = builder.build();
  }

  @Override
  public byte[] encode(Object value, Type type) {
    return writer(type).writeValueAsBytes(value);
  }

  @Override
  public void encode(Object value, Type type, OutputStream out) {
    writer(type).writeValue(out, value);
  }

  @Override
  public @Nullable Object decode(byte[] json, Type type) {
    return readers
        .computeIfAbsent(type, t -> mapper.readerFor(mapper.constructType(t)))
        .readValue(json);
  }

  private ObjectWriter writer(Type type) {
    return writers.computeIfAbsent(type, t -> mapper.writerFor(mapper.constructType(t)));
  }

  /** In Jackson 3 the feature covers a primitive that is null, and not one that is absent. */
  private static final class RequiredPrimitives extends NopAnnotationIntrospector {
    @Override
    public @Nullable Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
      return (member instanceof AnnotatedParameter && member.getRawType().isPrimitive())
          ? true
          : null;
    }
  }

  private static final class JsonWriter extends ValueSerializer<Json> {
    @Override
    public void serialize(Json json, JsonGenerator out, SerializationContext context) {
      out.writeRawValue(json.text());
    }
  }

  private static final class JsonReader extends ValueDeserializer<Json> {
    @Override
    public Json deserialize(JsonParser in, DeserializationContext context) {
      StringWriter text = new StringWriter();
      try (JsonGenerator out = JsonMapper.shared().createGenerator(text)) {
        out.copyCurrentStructureExact(in);
      }
      return Json.of(text.toString());
    }
  }
}
