package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Whether finding a few messages from position 0 takes longer on a longer stream. */
final class RareTopic implements Measure {
  private static final int SHORT = Options.scaled(500_000);
  private static final int LONG = SHORT * 10;
  private static final int RARE = 50;
  private static final int COMMON_TOPICS = 100;
  private static final int FILL_BATCH = 5_000;
  private static final int READS = Options.scaled(300);
  private static final double TARGET = 2;

  // Both begin as the common topics do, so that the first segment does not single them out.
  private static final String TOPIC = "record.7.deleted";
  private static final String PREFIX = "record.archive.";

  @Override
  public String id() {
    return "rare";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    try (Schema shortSchema = arena.server().newSchema("short");
        Schema longSchema = arena.server().newSchema("long");
        HikariDataSource pool = shortSchema.address().openPool(4);
        Catbird shortStream = filled(pool, shortSchema, SHORT);
        Catbird longStream = filled(pool, longSchema, LONG)) {
      arena.server().checkpoint();
      return List.of(
          row(arena, "topic", TOPIC, shortStream, longStream),
          row(arena, "prefix", PREFIX + "#", shortStream, longStream));
    }
  }

  private static Row row(
      Arena arena, String kind, String pattern, Catbird shortStream, Catbird longStream)
      throws Exception {
    String inLong = "the same among " + LONG;
    String inShort = "the same among " + SHORT;
    String title = "read a rare %s among %d messages".formatted(kind, LONG);
    Progress.log("%s", title);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(inLong, () -> sample(longStream, pattern));
    trials.put(inShort, () -> sample(shortStream, pattern));
    Map<String, Series> results = arena.rounds().primeAndRun(Unit.MICROSECONDS, trials);
    return Row.against(title, Unit.MICROSECONDS, results, inLong, inShort, TARGET, List.of());
  }

  /** A stream of equal stretches, each of which ends with one message of either rare kind. */
  private static Catbird filled(HikariDataSource pool, Schema schema, int messages)
      throws SQLException {
    Progress.log("publishing %d messages", messages);
    Catbird catbird = CatbirdLibrary.migrated(pool, schema.name());
    int common = messages / RARE - 2;
    for (int number = 0; number < RARE; number++) {
      IntStream.iterate(common, left -> left > 0, left -> left - FILL_BATCH)
          .boxed()
          .toList()
          .parallelStream()
          .forEach(left -> publishCommon(catbird, Math.min(left, FILL_BATCH)));
      Payload payload = Payload.of(number, 0, Payload.SMALL_TEXT);
      catbird.publishAll(
          List.of(NewMessage.of(TOPIC, payload), NewMessage.of(PREFIX + number, payload)));
    }
    catbird.lastPosition();
    schema.vacuum();
    return catbird;
  }

  /** They are never read, so their payloads are short. Asking for the end gives them positions. */
  private static void publishCommon(Catbird catbird, int count) {
    catbird.publishAll(
        IntStream.range(0, count)
            .mapToObj(number -> NewMessage.of(Topics.of(number, COMMON_TOPICS), number))
            .toList());
    catbird.lastPosition();
  }

  private static double[] sample(Catbird catbird, String pattern) {
    return IntStream.range(0, READS).mapToDouble(i -> readMicros(catbird, pattern)).toArray();
  }

  private static double readMicros(Catbird catbird, String pattern) {
    List<Message> found = new ArrayList<>();
    long start = Payload.nowMicros();
    long position = 0;
    Page page;
    do {
      page = catbird.readAfter(position, 2 * RARE, pattern);
      found.addAll(page.messages());
      position = page.position();
    } while (found.size() < RARE && !page.messages().isEmpty());
    long micros = Payload.nowMicros() - start;

    List<Integer> numbers = found.stream().map(m -> m.payload(Payload.class).number()).toList();
    if (!numbers.equals(IntStream.range(0, RARE).boxed().toList())) {
      throw new IllegalStateException(
          "Reading %s gave the messages %s.".formatted(pattern, numbers));
    }
    return micros;
  }
}
