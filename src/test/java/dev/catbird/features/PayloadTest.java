package dev.catbird.features;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.codec.TypeRef;
import dev.catbird.error.NotFoundException;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class PayloadTest extends FeatureTest {
  record Line(String product, int quantity, BigDecimal price) {}

  record Order(long id, List<Line> lines, Optional<String> coupon, Optional<Instant> paidAt) {}

  record Times(
      Instant instant, LocalDate date, OffsetDateTime offset, ZonedDateTime zoned, Duration span) {}

  record Page<T>(List<T> items) {}

  record Nothing() {}

  record Webhook(String url, Json body) {}

  record Verbatim(@JsonRawValue String json) {}

  public static final class Account {
    public boolean active;
    private long balance;

    public long getBalance() {
      return balance;
    }

    public void setBalance(long balance) {
      this.balance = balance;
    }
  }

  public static final class Cycle {
    public List<Cycle> next = List.of(this);
  }

  private static final Line LINE = new Line("tea", 2, new BigDecimal("3.50"));

  private int types;

  @Test
  void recordsArriveEqual() {
    Order order = new Order(7, List.of(LINE), Optional.of("spring"), Optional.empty());
    assertThat(sendAs(Order.class, order)).isEqualTo(order);
    assertThat(sendAs(Nothing.class, new Nothing())).isEqualTo(new Nothing());
  }

  @Test
  void beansArriveWithTheirFieldsAndProperties() {
    Account account = new Account();
    account.active = true;
    account.setBalance(Long.MAX_VALUE);
    assertThat(sendAs(Account.class, account)).usingRecursiveComparison().isEqualTo(account);
  }

  @Test
  void genericPayloadsKeepTheirElementType() {
    JobType<Page<Line>> type = QUEUE.jobType("page", new TypeRef<Page<Line>>() {});
    assertThat(receive(catbird(), type, type.job(new Page<>(List.of(LINE)))).items())
        .containsExactly(LINE);
  }

  @Test
  void timesKeepTheirNanosOffsetAndZone() {
    Times times =
        new Times(
            Instant.parse("2031-02-03T04:05:06.123456789Z"),
            LocalDate.of(2032, 2, 29),
            OffsetDateTime.parse("2031-02-03T04:05:06+05:45"),
            ZonedDateTime.parse("2031-10-26T02:30:00+01:00[Europe/Brussels]"),
            Duration.ofNanos(-1));
    assertThat(sendAs(Times.class, times)).isEqualTo(times);
  }

  @Test
  void untypedNumbersStayExact() {
    JobType<Map<String, Object>> type = QUEUE.jobType("map", new TypeRef<Map<String, Object>>() {});
    Map<String, Object> numbers =
        Map.of(
            "pastDouble",
            (1L << 53) + 1,
            "pastLong",
            BigInteger.TEN.pow(30),
            "decimal",
            new BigDecimal("0.10000000000000000000100"));
    assertThat(receive(catbird(), type, type.job(numbers))).isEqualTo(numbers);
  }

  @Test
  void textThatPostgresTextCannotHoldArrivesUnchanged() {
    String text = "NUL \0, half a pair \ud83d, a whole one \ud83d\udc26, \\ and \"";
    assertThat(sendAs(String.class, text)).isEqualTo(text);
  }

  @Test
  void unknownFieldsAreIgnoredAndAMissingOptionalIsEmpty() {
    Json stored = Json.of("{\"id\": 7, \"lines\": [], \"addedLater\": {\"a\": 1}}");
    assertThat(receive(catbird(), QUEUE.jobType("order", Order.class), raw("order").job(stored)))
        .isEqualTo(new Order(7, List.of(), Optional.empty(), Optional.empty()));
  }

  @Test
  void aFractionIsNotRoundedToFitAnInteger() {
    start(QUEUE.jobType("line", Line.class), job -> {});
    long id = catbird().enqueue(raw("line"), Json.of("{\"quantity\": 1.5}")).id();
    assertThat(awaitEnd(id).errors())
        .singleElement()
        .satisfies(error -> assertThat(error.summary()).contains("at field \"quantity\""));
  }

  @Test
  void aClassThatCannotBeConstructedIsNamedAsTheCause() {
    JobType<Unmakeable> type = QUEUE.jobType("unmakeable", Unmakeable.class);
    start(type, job -> {});
    long id = catbird().enqueue(type, new Unmakeable(1, 2)).id();
    assertThat(awaitEnd(id).errors().get(0).summary())
        .contains("Unmakeable a record, or give it a constructor");
  }

  static final class Unmakeable {
    public final int sum;

    Unmakeable(int a, int b) {
      sum = a + b;
    }
  }

  @Test
  void aJobWithoutAPayloadRuns() {
    JobType<Void> tick = QUEUE.jobType("tick");
    assertThat(receive(catbird(), tick, tick.job())).isNull();
  }

  @Test
  void rawJsonArrivesCharacterForCharacter() {
    Json json = Json.of(" {\"b\": 1.50,\n \"a\": \"\\u0000\", \"b\": 1e400} ");
    assertThat(sendAs(Json.class, json)).isEqualTo(json);
  }

  @Test
  void rawJsonCanBeAFieldOfAPayload() {
    Webhook webhook = new Webhook("/hook", Json.of("{\"amount\":1.50}"));
    assertThat(sendAs(Webhook.class, webhook)).isEqualTo(webhook);
  }

  @Test
  void aTypeIsFoundByNameOnceARuntimeHasHandledIt() {
    Catbird caller = otherProcess();
    assertThatThrownBy(() -> caller.jobType("line"))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("\"line\"");

    List<Line> seen = new CopyOnWriteArrayList<>();
    start(Queue.named("shop").jobType("line", Line.class), job -> seen.add(job.payload()));
    Json json = Json.of("{\"product\": \"tea\", \"quantity\": 2, \"price\": 3.50}");
    awaitEnd(caller.enqueue(caller.jobType("line"), json).id());
    assertThat(seen).containsExactly(LINE);
  }

  @Test
  void aCustomCodecWritesAndReadsPayloads() {
    ObjectMapper mapper =
        new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.UPPER_SNAKE_CASE);
    Catbird custom = migrated(builder().withCodec(JsonCodec.jackson(mapper)));
    JobType<Line> type = QUEUE.jobType("line", Line.class);

    assertThat(receive(custom, type, type.job(LINE))).isEqualTo(LINE);
    assertThat(db.query(String.class, "SELECT payload ->> 'PRODUCT' FROM cb_messages"))
        .containsExactly("tea");
  }

  @Test
  void rawJsonEmptyPayloadsAndHeadersPassACustomCodecBy() {
    Catbird custom = migrated(builder().withCodec(new BrokenCodec()));
    JobType<Void> tick = QUEUE.jobType("tick");
    assertThat(receive(custom, tick, tick.job().withHeader("a", "b"))).isNull();
    assertThat(receive(custom, raw("raw"), raw("raw").job(Json.of("[1]")))).hasToString("[1]");
  }

  @Test
  void malformedOutputOfACustomCodecIsRefusedBeforeItIsSent() {
    Catbird custom = migrated(builder().withCodec(new BrokenCodec()));
    assertRefused(custom, TEXT.job("x"), "cannot be encoded", "malformed");
  }

  @Test
  void malformedOutputOfTheStandardCodecIsRefusedBeforeItIsSent() {
    NewJob<Verbatim> job = QUEUE.jobType("verbatim", Verbatim.class).job(new Verbatim("{"));
    assertRefused(catbird(), job, "cannot be encoded");
  }

  @Test
  void aPayloadThatCannotBeEncodedIsRefused() {
    JobType<Object> any = QUEUE.jobType("any", Object.class);
    assertRefused(catbird(), any.job(new Object()), "\"any\"", "cannot be encoded");
    assertRefused(catbird(), any.job(new Cycle()), "\"any\"", "cannot be encoded");
  }

  @Test
  void theDefaultLimitIsEightMebibytesOfJson() {
    String atTheLimit = "x".repeat((8 << 20) - 2);
    assertRefused(catbird(), TEXT.job(atTheLimit + "x"), "limit is 8 MiB", "withMaxPayloadSize");
    assertThat(sendAs(String.class, atTheLimit)).hasSameSizeAs(atTheLimit);
  }

  @Test
  void theLimitCanBeChangedAndCountsBytes() {
    Catbird strict = migrated(builder().withMaxPayloadSize(10));
    assertRefused(strict, TEXT.job("ééééé"), "payload is 12 bytes and the limit is 10 bytes");
    assertRefused(strict, raw("raw").job(Json.of("12345678901")), "11 bytes");
  }

  /** The good job in front shows that nothing of a batch is written. */
  private void assertRefused(Catbird catbird, NewJob<?> job, String... message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> catbird.enqueueAll(List.of(raw("good").job(Json.of("1")), job)))
        .withMessageContainingAll(message);
    assertThat(storedRows()).isZero();
  }

  private static JobType<Json> raw(String name) {
    return QUEUE.jobType(name, Json.class);
  }

  private <T> T sendAs(Class<T> payloadType, T payload) {
    JobType<T> type = QUEUE.jobType("type-" + types++, payloadType);
    return receive(catbird(), type, type.job(payload));
  }

  private <T> T receive(Catbird catbird, JobType<T> type, NewJob<?> job) {
    AtomicReference<T> received = new AtomicReference<>();
    long id = catbird.enqueue(job).id();
    db.start(catbird.runtime().handle(type, running -> received.set(running.payload())));
    assertThat(awaitEnd(id).errors()).isEmpty();
    return received.get();
  }

  private static final class BrokenCodec implements JsonCodec {
    @Override
    public byte[] encode(Object value, Type type) {
      return "{".getBytes(UTF_8);
    }

    @Override
    public Object decode(byte[] json, Type type) {
      throw new UnsupportedOperationException();
    }
  }
}
