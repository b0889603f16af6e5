package dev.catbird.examples;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.testing.Ending;
import dev.catbird.testing.TestKit;
import dev.catbird.testing.TestSchema;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EncryptingCodecTest extends DatabaseFixture {
  private static final Queue QUEUE = Queue.named("open-queue").withEvents().withMaxAttempts(1);
  private static final Signal<String> SIGNAL = Signal.named("open-signal", String.class);
  private static final JobType<String> TASK = QUEUE.jobType("open-type", String.class);
  private static final JobType<String> WAITER =
      QUEUE.jobType("waiter", String.class).withSignal(SIGNAL);
  private static final Output<String> OUTPUT = WAITER.output(String.class);

  private final List<String> read = new ArrayList<>();
  private TestSchema schema;
  private SecretKey first;
  private SecretKey second;

  @BeforeEach
  void makeSchemaAndKeys() throws NoSuchAlgorithmException {
    schema = db.closeLater(TestSchema.create(db.pool()));
    KeyGenerator generator = KeyGenerator.getInstance("AES");
    generator.init(256);
    first = generator.generateKey();
    second = generator.generateKey();
  }

  @Test
  void theTablesHoldNoValueInTheClearButAllThatIsListedAsOpen() {
    TestKit kit = process(Map.of("1", first), "1");
    Catbird catbird = kit.catbird();
    kit.start(
        catbird
            .runtime()
            .schedule(Schedule.every("open-schedule", ofHours(1), TASK.job("secret tick")))
            .handle(
                WAITER,
                job -> {
                  read.addAll(List.of(job.payload(), job.signal(SIGNAL)));
                  job.setOutput(OUTPUT, "secret output");
                  job.publish(NewMessage.of("open-topic", "secret message").withKey("open-key"));
                })
            .handle(
                TASK,
                job -> {
                  read.add(job.payload());
                  job.step("open-step", String.class, () -> "secret step");
                  job.reportProgress(0.5, "open-note");
                  throw new IOException("open-error");
                }));
    long id =
        catbird
            .enqueue(
                WAITER
                    .job("secret payload")
                    .withHeader("h", "open-header")
                    .withOrderingKey("open-ordering")
                    .withDeduplicationKey("open-deduplication"))
            .id();
    catbird.signal(id, SIGNAL, "secret signal");
    catbird.publish("raw", Json.of("\"open-json\""));

    kit.advance(ofHours(1));

    assertThat(read).containsExactlyInAnyOrder("secret payload", "secret signal", "secret tick");
    assertThat(catbird.jobStatus(id).orElseThrow().output(OUTPUT)).contains("secret output");
    kit.assertPublished("open-topic", "secret message");
    assertThat(allRows())
        .doesNotContain("secret ")
        .contains("open-queue", "open-type", "open-signal", "open-schedule", "open-step")
        .contains("open-topic", "open-key", "open-ordering", "open-deduplication")
        .contains("open-header", "open-note", "open-error", "open-json");
  }

  @Test
  void anOldKeyReadsOldValuesAndAMissingOneFailsOnlyThoseUntilItIsBack() {
    long old = process(Map.of("1", first), "1").catbird().enqueue(TASK, "old").id();
    TestKit rotated = process(Map.of("1", first, "2", second), "2");
    rotated.catbird().enqueue(TASK, "new");

    assertThat(runTasks(process(Map.of("2", second), "2")))
        .containsExactly(Ending.FAILED, Ending.COMPLETED);
    assertThat(allRows()).contains("There is no key");
    rotated.catbird().retryJob(old);
    runTasks(rotated);

    assertThat(read).containsExactly("new", "old");
  }

  @Test
  void aValueThatIsPlainAlteredOrOfAnotherTypeFailsAndIsNotQuoted() {
    TestKit kit = process(Map.of("1", first), "1");
    Catbird catbird = kit.catbird();
    long altered = catbird.enqueue(TASK, "x").id();
    db.execute(
        "UPDATE %s.cb_messages SET payload = jsonb_set(payload::jsonb, '{nonce}', '\"AAAAAAAAAAAAAAAA\"') WHERE id = ?"
            .formatted(schema.name()),
        altered);
    catbird.enqueue(QUEUE.jobType(TASK.name(), Json.class), Json.of("{}"));
    JobType<Integer> number = QUEUE.jobType("number", Integer.class);
    catbird.enqueue(QUEUE.jobType(number.name(), String.class), "secret text");
    kit.start(catbird.runtime().handle(number, job -> {}));

    assertThat(runTasks(kit)).containsExactly(Ending.FAILED, Ending.FAILED);

    assertThat(allRows())
        .contains("AEADBadTagException", "is not encrypted", "does not fit")
        .doesNotContain("secret ");
  }

  private TestKit process(Map<String, SecretKey> keys, String current) {
    JsonCodec codec = new EncryptingCodec(JsonCodec.standard(), keys, current);
    Catbird catbird = Catbird.builder(db.pool()).withSchema(schema.name()).withCodec(codec).build();
    return TestKit.on(schema, db.closeLater(catbird));
  }

  private List<Ending> runTasks(TestKit kit) {
    kit.start(kit.catbird().runtime().handle(TASK, job -> read.add(job.payload())));
    return kit.runDue().endings(TASK);
  }

  private String allRows() {
    List<String> rows = new ArrayList<>();
    for (String table :
        db.query(
            String.class, "SELECT tablename FROM pg_tables WHERE schemaname = ?", schema.name())) {
      rows.addAll(
          db.query(String.class, "SELECT t::text FROM " + schema.name() + "." + table + " t"));
    }
    return String.join("\n", rows);
  }
}
