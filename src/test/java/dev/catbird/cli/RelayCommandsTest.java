package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class RelayCommandsTest {
  private static final String OUTBOX =
      "{dsn: '${DATABASE_URL}', table: '${SCHEMA}.outbox', poll_interval: 50ms}";
  private static final String ORDERS =
      """
        - name: orders
          type: webhook
          url: ${HOOK}/orders
          event_types: order.*
          headers: {Authorization: Bearer abc}
      """;
  private static final String ALL =
      """
        - name: all
          type: webhook
          url: ${HOOK}/all
          delivery: {max_retries: 1, initial_backoff: 1ms, hold_after_dead_letter: true}
      """;

  @RegisterExtension final TestDatabase db = new TestDatabase();
  @TempDir Path folder;
  private final Shell shell = new Shell(TestServer.jdbcUrl());
  private Hook hook;

  @BeforeEach
  void startHook() throws IOException {
    hook = db.closeLater(new Hook());
    shell.environment.putAll(Map.of("HOOK", hook.url(), "SCHEMA", db.schema()));
  }

  @Test
  void eventsAreRoutedHeldListedAndResent() throws IOException {
    configure(OUTBOX, ORDERS + ALL);
    run("setup").ok();
    hook.refused = "/all";
    insert("order.created");
    insert("invoice.paid");

    Shell.Running relay = db.closeLater(shell.start(with("run", "--log-level=debug")));
    String id = awaitDeadLetter();

    assertThat(run("dead-letters", "list").ok())
        .containsPattern("all +order 7 +order.created +2 .*503");
    assertThat(run("dead-letters", "list", "--publisher=orders").ok()).contains("No dead letters.");
    run("dead-letters", "resend", id, "999999").failed(Exit.NOT_FOUND);
    run("dead-letters", "resend", "--all").failed(Exit.REFUSED);
    hook.refused = "";
    run("dead-letters", "resend", id).ok();

    Wait.until(() -> hook.accepted.size() == 3);
    assertThat(hook.bodies("/all"))
        .satisfiesExactly(
            first -> assertThat(first).contains("order.created"),
            second -> assertThat(second).contains("invoice.paid"));
    assertThat(hook.accepted)
        .filteredOn(call -> call.path().equals("/orders"))
        .singleElement()
        .satisfies(
            call -> assertThat(call.headers().getFirst("Authorization")).isEqualTo("Bearer abc"));
    relay.close();
    relay.result().join().ok();
    assertThat(shell.logSettings).contains("DEBUG TEXT");
  }

  @Test
  void discardingFreesTheAggregateAndResendingAllSendsTheRest() throws IOException {
    configure(OUTBOX, ALL);
    run("setup").ok();
    hook.refused = "/all";
    insert("first");
    insert("second");
    db.closeLater(shell.start(with("run")));

    String id = awaitDeadLetter();
    run("dead-letters", "discard", id).failed(Exit.REFUSED);
    run("dead-letters", "discard", id, "--yes").ok();
    awaitDeadLetter();
    hook.refused = "";
    assertThat(run("dead-letters", "resend", "--all", "--yes").ok())
        .contains("Resent 1 dead letter.");

    Wait.until(() -> !hook.accepted.isEmpty());
    assertThat(hook.bodies("/all")).singleElement().asString().contains("second");
  }

  @Test
  void publisherIsRemovedOnlyOnceItIsNoLongerConfigured() throws IOException {
    configure(OUTBOX, ORDERS + ALL);
    run("setup").ok();
    assertThat(run("remove-publisher", "all", "--yes").failed(Exit.USAGE))
        .contains("still configured");

    configure(OUTBOX, ORDERS);
    run("remove-publisher", "all").failed(Exit.REFUSED);
    run("remove-publisher", "all", "--yes").ok();
    run("remove-publisher", "all", "--yes").failed(Exit.NOT_FOUND);
  }

  @Test
  void streamIsASource() throws IOException {
    configure(
        "{type: stream, dsn: '${DATABASE_URL}', name: s, topics: ['a.#'], start: oldest}", ALL);
    run("setup", "--cdc").failed(Exit.USAGE);
    run("setup").ok();
    db.catbird().publish(NewMessage.of("b.1", "unwanted").withKey("k"));
    db.catbird().publish(NewMessage.of("a.1", "wanted").withKey("k"));

    db.closeLater(shell.start(with("run")));

    Wait.until(() -> !hook.accepted.isEmpty());
    assertThat(hook.bodies("/all")).singleElement().asString().contains("\"wanted\"");
  }

  @Test
  void runSaysWhyItCannotStart() throws IOException {
    Path file = configure(OUTBOX, ALL);
    assertThat(run("run").failed(Exit.SCHEMA)).contains("catbird setup");

    Files.writeString(
        file,
        Files.readString(file)
            + "observability: {metrics_host: 127.0.0.1, metrics_port: %d}"
                .formatted(URI.create(hook.url()).getPort()));
    assertThat(run("run").failed(Exit.FAILED)).contains("Cannot listen", "metrics_port");
  }

  @Test
  void runWithAJsonLogSaysInJsonWhyItCannotStart() throws IOException {
    configure(OUTBOX, ALL + "observability: {log_format: json, log_level: 'off'}");
    assertThat(errorLine(run("run").failed(Exit.SCHEMA))).contains("catbird setup");

    shell.environment.remove("HOOK");
    assertThat(errorLine(run("run").failed(Exit.CONFIG))).contains("publishers[0].url", "HOOK");
    assertThat(run("setup").failed(Exit.CONFIG)).startsWith("catbird: ");
  }

  private static String errorLine(String log) throws IOException {
    assertThat(log).hasLineCount(1);
    JsonNode line = new ObjectMapper().readTree(log);
    assertThat(line.get("level").asText()).isEqualTo("ERROR");
    return line.get("message").asText();
  }

  private String awaitDeadLetter() throws IOException {
    Wait.until(() -> db.queryLong("SELECT count(*) FROM dead") == 1);
    return run("dead-letters", "list", "--json").json().at("/0/id").asText();
  }

  private Path configure(String source, String publishers) throws IOException {
    return Files.writeString(
        folder.resolve("config.yaml"),
        """
        source: %s
        schema: ${SCHEMA}
        delivery:
          dead_letter_table: ${SCHEMA}.dead
        publishers:
        %s"""
            .formatted(source, publishers));
  }

  private void insert(String type) {
    db.execute(
        "INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload) VALUES ('order', '7', ?, '{}')",
        type);
  }

  private Shell.Result run(String... args) {
    return shell.run(with(args));
  }

  private String[] with(String... args) {
    return Stream.concat(Stream.of(args), Stream.of("--config=" + folder.resolve("config.yaml")))
        .toArray(String[]::new);
  }
}
