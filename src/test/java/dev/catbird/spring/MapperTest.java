package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.error.CodecException;
import dev.catbird.stream.Message;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.json.JsonMapper;

/** Payloads go through the application's own mapper. */
class MapperTest extends SpringFixture {
  record Order(int itemCount, Json extra) {}

  record Booking(ZonedDateTime from, OffsetDateTime until, Map<String, Object> terms) {}

  private static final Order ORDER = new Order(0, Json.of("{\"a\":[1.10]}"));

  @ParameterizedTest(name = "Jackson {0}")
  @ValueSource(ints = {2, 3})
  void mapperIsUsedButAMissingNumberIsNotTakenForZero(int version) {
    withMapper(version, JsonInclude.Include.ALWAYS)
        .run(
            context -> {
              Catbird catbird = context.getBean(Catbird.class);
              catbird.publish("order", ORDER);
              catbird.publish("order", Json.of("{\"renamed\":3,\"extra\":1}"));

              List<Message> read = catbird.readAfter(0, 10, "#").messages();

              assertThat(payloads()).startsWith("{\"item_count\":0,\"extra\":{\"a\":[1.10]}}");
              assertThat(read.get(0).payload(Order.class)).isEqualTo(ORDER);
              assertThatThrownBy(() -> read.get(1).payload(Order.class))
                  .isInstanceOf(CodecException.class);
            });
  }

  @ParameterizedTest(name = "Jackson {0}")
  @ValueSource(ints = {2, 3})
  void mapperThatLeavesZerosOutReadsThemBack(int version) {
    withMapper(version, JsonInclude.Include.NON_DEFAULT)
        .run(
            context -> {
              Catbird catbird = context.getBean(Catbird.class);
              catbird.publish("order", ORDER);

              assertThat(catbird.readAfter(0, 1, "#").messages().get(0).payload(Order.class))
                  .isEqualTo(ORDER);
            });
  }

  @ParameterizedTest(name = "Jackson {0}")
  @ValueSource(ints = {2, 3})
  void timesKeepTheirZonesAndDecimalsTheirDigits(int version) {
    Booking booking =
        new Booking(
            ZonedDateTime.parse("2030-01-01T00:30+01:00[Europe/Paris]"),
            OffsetDateTime.parse("2030-01-01T00:30+05:45"),
            Map.of("price", new BigDecimal("0.12345678901234567890")));
    withMapper(version, JsonInclude.Include.ALWAYS)
        .run(
            context -> {
              Catbird catbird = context.getBean(Catbird.class);
              catbird.publish("booking", booking);

              assertThat(catbird.readAfter(0, 1, "#").messages().get(0).payload(Booking.class))
                  .isEqualTo(booking);
            });
  }

  @Test
  void codecBeanOrPropertyOverrulesTheMapper() {
    ApplicationContextRunner application = withMapper(3, JsonInclude.Include.ALWAYS);
    for (ApplicationContextRunner each :
        List.of(
            application.withBean(JsonCodec.class, JsonCodec::standard),
            application.withPropertyValues("catbird.mapper=standard"))) {
      each.run(context -> context.getBean(Catbird.class).publish("order", ORDER));
    }
    assertThat(payloads()).hasSize(2).allMatch(json -> json.contains("itemCount"));
  }

  @Test
  void mapperThatCannotBeChosenStopsStartUp() {
    assertRefused(application().withBean(YAMLMapper.class, () -> new YAMLMapper()), "writes YAML");
    assertRefused(
        application()
            .withBean("a", ObjectMapper.class, () -> new ObjectMapper())
            .withBean("b", ObjectMapper.class, () -> new ObjectMapper()),
        "[a, b]",
        "Mark one @Primary");
  }

  private ApplicationContextRunner withMapper(int version, JsonInclude.Include inclusion) {
    if (version == 2) {
      return application()
          .withBean(
              ObjectMapper.class,
              () ->
                  new ObjectMapper()
                      .registerModule(new JavaTimeModule())
                      .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
                      .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                      .setDefaultPropertyInclusion(inclusion)
                      .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
    }
    // Beside a Jackson 2 mapper, which it takes precedence over.
    return application()
        .withBean(ObjectMapper.class, () -> new ObjectMapper())
        .withBean(
            JsonMapper.class,
            () ->
                JsonMapper.builder()
                    .propertyNamingStrategy(
                        tools.jackson.databind.PropertyNamingStrategies.SNAKE_CASE)
                    .changeDefaultPropertyInclusion(value -> value.withValueInclusion(inclusion))
                    .disable(
                        tools.jackson.databind.DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                    .build());
  }
}
