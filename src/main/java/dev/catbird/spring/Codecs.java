package dev.catbird.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.codec.JsonCodec;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** Chooses the codec: a bean, the Jackson 3 mapper, the Jackson 2 mapper, or the standard one. */
final class Codecs {
  private Codecs() {}

  static JsonCodec choose(ListableBeanFactory beans, CatbirdProperties.Mapper mapper) {
    return unique(beans, JsonCodec.class)
        .or(() -> mapper == CatbirdProperties.Mapper.STANDARD ? Optional.empty() : own(beans))
        .orElseGet(JsonCodec::standard);
  }

  private static Optional<JsonCodec> own(ListableBeanFactory beans) {
    Optional<JsonCodec> jackson3 =
        ClassUtils.isPresent(
                "tools.jackson.databind.json.JsonMapper", Codecs.class.getClassLoader())
            ? Jackson3.codec(beans)
            : Optional.empty();
    return jackson3.or(() -> unique(beans, ObjectMapper.class).map(Codecs::jackson2));
  }

  private static JsonCodec jackson2(ObjectMapper mapper) {
    String format = mapper.getFactory().getFormatName();
    if (!"JSON".equals(format)) {
      throw new Misconfiguration(
          "The application's ObjectMapper writes " + format + ", and payloads are JSON.",
          "Declare a JsonCodec bean, or set catbird.mapper=standard.");
    }
    return new Jackson2Codec(mapper);
  }

  private static <T> Optional<T> unique(ListableBeanFactory beans, Class<T> type) {
    T unique = beans.getBeanProvider(type).getIfUnique();
    List<String> names = List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type));
    if (unique == null && names.size() > 1) {
      throw new Misconfiguration(
          "There are several %s beans, and Catbird cannot choose: %s."
              .formatted(type.getSimpleName(), names),
          "Mark one @Primary, or have exactly one JsonCodec bean.");
    }
    return Optional.ofNullable(unique);
  }

  /** Apart, so that nothing loads Jackson 3 where it is absent. */
  private static final class Jackson3 {
    static Optional<JsonCodec> codec(ListableBeanFactory beans) {
      return unique(beans, JsonMapper.class).map(Jackson3Codec::new);
    }
  }
}
