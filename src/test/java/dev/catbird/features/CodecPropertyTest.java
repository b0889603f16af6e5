package dev.catbird.features;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.codec.JsonCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

@PropertyDefaults(tries = 200)
class CodecPropertyTest {
  record Numbers(long whole, double real, BigInteger huge, BigDecimal exact) {}

  record Times(Instant instant, ZonedDateTime zoned, OffsetDateTime offset, Duration span) {}

  record Texts(String text, Optional<String> optional, Map<String, List<String>> nested) {}

  /** A bean with primitives takes another way through the codec than a record does. */
  public static final class NumbersBean {
    public long whole;
    public double real;
    public BigDecimal exact;
  }

  @Property
  void numbersSurviveInARecord(
      @ForAll long whole,
      @ForAll("doubles") double real,
      @ForAll BigInteger huge,
      @ForAll("decimals") BigDecimal exact)
      throws Exception {
    Numbers numbers = new Numbers(whole, real, huge.pow(5), exact);
    assertThat(roundTrip(numbers)).isEqualTo(numbers);
  }

  @Property
  void numbersSurviveInABean(
      @ForAll long whole, @ForAll("doubles") double real, @ForAll("decimals") BigDecimal exact)
      throws Exception {
    NumbersBean bean = new NumbersBean();
    bean.whole = whole;
    bean.real = real;
    bean.exact = exact;
    NumbersBean read = (NumbersBean) roundTrip(bean);
    assertThat(List.of(read.whole, read.real, read.exact)).isEqualTo(List.of(whole, real, exact));
  }

  @Property
  void timesSurvive(
      @ForAll @LongRange(min = -60_000_000_000L, max = 400_000_000_000L) long seconds,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll("zones") ZoneId zone)
      throws Exception {
    ZonedDateTime time = Instant.ofEpochSecond(seconds, nanos).atZone(zone);
    Times times =
        new Times(time.toInstant(), time, time.toOffsetDateTime(), ofSeconds(seconds, nanos));
    assertThat(roundTrip(times)).isEqualTo(times);
  }

  @Property
  void anyTextSurvivesOrIsRefused(@ForAll("texts") String text, @ForAll("texts") String key)
      throws Exception {
    Optional<String> optional = Optional.of(key).filter(present -> !present.isEmpty());
    Texts texts = new Texts(text, optional, Map.of(key, List.of(text)));
    if (UTF_8.newEncoder().canEncode(key)) {
      assertThat(roundTrip(texts)).isEqualTo(texts);
    } else {
      // Jackson could write such a key but never read it, so it is refused up front.
      assertThatThrownBy(() -> JsonCodec.standard().encode(texts, Texts.class))
          .hasMessageContaining("half a surrogate pair");
    }
  }

  @Provide
  Arbitrary<Double> doubles() {
    return Arbitraries.oneOf(
        Arbitraries.longs().map(Double::longBitsToDouble),
        Arbitraries.of(-0.0, 0.1, Double.MAX_VALUE, Double.NEGATIVE_INFINITY));
  }

  @Provide
  Arbitrary<BigDecimal> decimals() {
    return Combinators.combine(Arbitraries.bigIntegers(), Arbitraries.integers().between(-50, 50))
        .as(BigDecimal::new);
  }

  @Provide
  Arbitrary<ZoneId> zones() {
    return Arbitraries.of("Z", "UTC", "+05:45", "Europe/Brussels", "America/St_Johns")
        .map(ZoneId::of);
  }

  /** Any chars at all: NULs and halves of surrogate pairs too. */
  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.oneOf(
            Arbitraries.integers().between(0, 0x7f),
            Arbitraries.integers().between(0xd800, 0xdfff),
            Arbitraries.integers().between(0x80, Character.MAX_CODE_POINT))
        .list()
        .ofMaxSize(20)
        .map(points -> points.stream().map(Character::toString).collect(Collectors.joining()));
  }

  private static Object roundTrip(Object value) throws Exception {
    JsonCodec codec = JsonCodec.standard();
    return codec.decode(codec.encode(value, value.getClass()), value.getClass());
  }
}
