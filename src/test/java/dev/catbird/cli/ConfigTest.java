package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  private static final String SECRET = "hunter2";

  @TempDir Path folder;
  private final Shell shell = new Shell("postgres://me:" + SECRET + "@db.invalid/shop");

  @BeforeEach
  void setSecret() {
    shell.environment.put("WEBHOOK_SECRET", SECRET);
  }

  @Test
  void quickStartIsReadAsItIsWritten() throws IOException {
    assertThat(validate(Files.readString(QuickStart.FILE)).ok())
        .contains(
            "\"source_type\":\"polling\"",
            "\"name\":\"primary-webhook\"",
            "\"workers\":4",
            "\"max_retries\":10",
            "\"metrics_port\":9090",
            "\"log_format\":\"json\"")
        .doesNotContain(SECRET);
  }

  @Test
  void shippedFilesAreValid() {
    assertThat(shell.run("validate-config", "--config=config.example.yaml").ok())
        .containsPattern("partner +webhook +order.\\*, invoice.paid +20 +19 +yes")
        .containsPattern("warehouse +kafka +# +10 +19 +no")
        .containsPattern("cache +redis")
        .doesNotContain(SECRET);
    assertThat(shell.run("validate-config", "-c", "deploy/relay.yaml").ok()).contains("by CDC");
  }

  @Test
  void theDefaultBatchSizeCanBeWrittenOut() throws IOException {
    String yaml =
        Files.readString(QuickStart.FILE).replace("batch_size: 100", "batch_size: 250000");

    assertThat(validate(yaml).ok()).contains("polling");
  }

  @Test
  void windowsFileMeansTheSame() throws IOException {
    String yaml = Files.readString(QuickStart.FILE);

    assertThat(validate("\ufeff" + yaml.replace("\n", "\r\n")).ok()).isEqualTo(validate(yaml).ok());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          poll_interval: | pol_interval: | 5: source.pol_interval | Did you mean poll_interval?
          batch_size: 100 | table: other | 6: source.table | also on line 4
          batch_size: 100 | topics: a | 6: source.topics | not known here
          500ms | 500 | 5: source.poll_interval | a number and a unit
          500ms | 0s | 5: source.poll_interval | at least
          type: polling | type:\u00a0polling | 3: this is not valid YAML | Line 2 has a no-break space
          type: polling | type: wal | 2: source.type | polling, cdc, stream
          dsn: ${DATABASE_URL} | # | 1: source.dsn | missing
          ${DATABASE_URL} | mysql://me:hunter2@db/shop | 3: source.dsn | postgres://
          ${DATABASE_URL} | ${UNSET} | 3: source.dsn | UNSET is not set
          ${WEBHOOK_SECRET} | ${WEBHOOK_SECRET | 12: publishers[0].signing_secret | ${NAME}
          ${WEBHOOK_SECRET} | `` | 12: publishers[0].signing_secret | no value
          ${WEBHOOK_SECRET} | !hunter2 | 12: publishers[0].signing_secret | quotes
          ${WEBHOOK_SECRET} | *hunter2 | 12: this is not valid YAML | quotes
          ${WEBHOOK_SECRET} | hunter2: x | 12: this is not valid YAML | quotes
          ${WEBHOOK_SECRET} | whsec_hunter2! | 12: publishers[0].signing_secret | Base64
          https:// | ftp://hunter2. | 10: publishers[0].url | https://
          type: webhook | type: kafka | 10: publishers[0].url | brokers
          timeout: 10s | event_types: [a.#.b] | 11: publishers[0].event_types | last segment
          timeout: 10s | event_types: [] | 11: publishers[0].event_types | at least one
          primary-webhook | a b | 8: publishers[0].name | letters
          workers: 4 | workers: 0 | 14: delivery.workers | from 1
          workers: 4 | workers: [4] | 14: delivery.workers | single value
          workers: 4 | max_backoff: 1ms | 14: delivery.max_backoff | initial_backoff
          outbox_dead_letter | a;b | 16: delivery.dead_letter_table | ``
          9090 | 90900 | 18: observability.metrics_port | 65535
          """)
  void errorNamesTheFileTheKeyAndTheFix(String right, String wrong, String where, String fix)
      throws IOException {
    assertThat(
            validate(Files.readString(QuickStart.FILE).replace(right, wrong)).failed(Exit.CONFIG))
        .contains("config.yaml:" + where, fix)
        .doesNotContain(SECRET);
  }

  @Test
  void twoPublishersOfOneNameAreRefused() throws IOException {
    String second =
        "  - {name: primary-webhook, type: redis, url: 'redis://r', stream: s}\ndelivery:";

    assertThat(
            validate(Files.readString(QuickStart.FILE).replace("delivery:", second))
                .failed(Exit.CONFIG))
        .contains(":13: publishers[1].name", "twice");
  }

  @Test
  void fileMustExistAndBeWithinTheLimits() throws IOException {
    assertThat(shell.run("run", "--config=absent.yaml").failed(Exit.CONFIG))
        .contains("absent.yaml", "no such file");
    assertThat(validate("# nothing\n").failed(Exit.CONFIG)).contains("empty");
    assertThat(validate("#".repeat((1 << 20) + 1)).failed(Exit.CONFIG)).contains("1 MiB");
    assertThat(validate("[".repeat(10_000)).failed(Exit.CONFIG)).contains("Nesting");
  }

  @Test
  void variablesAreFilledInAfterParsingAndOnlyOnce() throws IOException {
    String odd = "a: #'\"\n${B} $${C}";
    Path file =
        Files.writeString(
            folder.resolve("a.yaml"),
            """
            # ${UNSET}
            - &first ${ODD}
            - ${UNSET:-other}
            - $${ODD}
            - 007
            - *first
            """);

    assertThat(new ConfigFile(file, Map.of("ODD", odd)).read().texts())
        .containsExactly(odd, "other", "${ODD}", "007", odd);
  }

  @Property(tries = 150)
  void damagedFileIsReadOrRefusedWithoutATrace(
      @ForAll @IntRange(max = 1400) int at,
      @ForAll
          @Chars({
            ' ', '\n', '\t', ':', '-', '[', '{', '&', '*', '!', '$', '"', '#', '?', '\0', '1'
          })
          @StringLength(min = 1, max = 3)
          String damage)
      throws IOException {
    setSecret();
    StringBuilder yaml = new StringBuilder(Files.readString(Path.of("config.example.yaml")));
    Path file = Files.createTempFile("catbird", ".yaml");
    try {
      Files.writeString(file, yaml.insert(at, damage));
      Shell.Result result = shell.run("validate-config", "--config=" + file);

      assertThat(result.exit()).as(result.err()).isIn(Exit.OK.code(), Exit.CONFIG.code());
      assertThat(result.out() + result.err()).doesNotContain(SECRET);
    } finally {
      Files.delete(file);
    }
  }

  private Shell.Result validate(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("config.yaml"), yaml);
    return shell.run("validate-config", "--config=" + file, "--json");
  }
}
