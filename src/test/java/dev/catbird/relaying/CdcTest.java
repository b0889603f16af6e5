package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.relay.Cdc;
import dev.catbird.relay.Relay;
import dev.catbird.relay.RelayListener;
import dev.catbird.relay.Route;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On a server of its own, since making a slot waits for every open transaction. */
class CdcTest extends RelayFixture {
  private static final String SLOTS = "SELECT count(*) FROM pg_replication_slots WHERE active";

  private static EmbeddedPostgres server;

  private final Sink sink = new Sink();
  private final Queue<String> heard = new ConcurrentLinkedQueue<>();

  CdcTest() {
    super(url("postgres"));
  }

  @BeforeAll
  static void startServer() throws IOException {
    server = logicalServer();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @BeforeEach
  void awaitNoSlot() {
    Wait.until(() -> db.queryLong("SELECT count(*) FROM pg_replication_slots") == 0);
  }

  @Test
  void aStoppedRelayKeepsNoWalAndLosesNothing() throws Exception {
    Relay first = setUp(cdcRelay("postgres")).start();
    awaitHeard();
    assertThat(db.query(String.class, "SELECT slot_name || temporary FROM pg_replication_slots"))
        .containsExactly("my_slottrue");
    assertThat(db.queryLong("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'outbox'::regclass"))
        .isZero();

    first.close();
    awaitNoSlot();
    fill(3, 1, 5);
    setUp(cdcRelay("postgres")).start();

    Arrival.awaitAllInOrder(
        () -> sink.arrivals().stream().filter(a -> !a.aggregate().equals("probe")).toList(), 3, 5);
  }

  @Test
  void aRunningRelayLetsGoOfWalThatIsNotItsOwn() {
    Relay relay = setUp(cdcRelay("postgres")).start();
    awaitHeard();

    db.execute("CREATE TABLE other AS SELECT generate_series(1, 100000)");

    Wait.until(() -> relay.status().replicationLag().orElseThrow() < 100_000);
  }

  @Test
  void anotherRelayTakesTheSlotOverAndABrokenStreamIsReplaced() {
    Relay first = setUp(cdcRelay("postgres")).start();
    awaitHeard();
    Relay second = setUp(cdcRelay("postgres")).start();

    first.close();
    awaitHeard();
    assertThat(second.health().isHealthy()).isTrue();
    db.execute("SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots");

    awaitHeard();
    Wait.until(() -> second.health().isHealthy());
  }

  @Test
  void aRunningRelayDoesNotKeepTheServerFromShuttingDown() throws Exception {
    EmbeddedPostgres own = db.closeLater(logicalServer());
    Cdc cdc = Cdc.from(own.getJdbcUrl("postgres", "postgres"));
    setUp(cdcRelay(builder(own.getPostgresDatabase(), db.schema(), sinkRoute()), cdc)).start();
    try (Connection connection = own.getPostgresDatabase().getConnection()) {
      connection.setSchema(db.schema());
      Wait.untilAsserted(
          () -> {
            Sql.execute(connection, INSERT, "order", "a1", "order.changed", "1");
            assertThat(heard).contains("commit");
          });
    }
    ProcessHandle postmaster = ProcessHandle.of(postmasterOf(own)).orElseThrow();

    // A smart shutdown waits for clients; this is the fast one.
    new ProcessBuilder("sh", "-c", "kill -INT " + postmaster.pid()).start().waitFor();

    Wait.until(() -> !postmaster.isAlive());
  }

  @Test
  void aPublicationThatWasNamedAfterTheSetupIsMadeAtStart() {
    setUp(sinkRoute());

    db.closeLater(cdcRelay("postgres").build()).start();

    awaitHeard();
  }

  @Test
  void whatIsMissingIsNamed() throws Exception {
    db.execute("SELECT pg_create_logical_replication_slot('my_slot', 'pgoutput')");
    assertThatThrownBy(() -> setUp(cdcRelay("postgres"))).hasMessageContaining("is permanent");
    db.execute("SELECT pg_drop_replication_slot('my_slot')");

    db.execute("CREATE ROLE plain LOGIN");
    assertThatThrownBy(() -> setUp(cdcRelay("plain"))).hasMessageContaining("WITH REPLICATION");

    try (EmbeddedPostgres other = EmbeddedPostgres.start();
        Relay relay =
            builder(other.getPostgresDatabase(), db.schema(), sinkRoute())
                .from(outbox().withCdc(Cdc.from(other.getJdbcUrl("postgres", "postgres"))))
                .build()) {
      assertThatThrownBy(relay::setup).hasMessageContaining("set wal_level = logical and restart");
    }
  }

  private void awaitHeard() {
    heard.clear();
    Wait.until(() -> db.queryLong(SLOTS) == 1);
    Wait.untilAsserted(
        () -> {
          insert("probe", 1);
          assertThat(heard).contains("begin", "insert", "commit");
        });
  }

  private Relay.Builder cdcRelay(String user) {
    Cdc cdc = Cdc.from(url(user)).withSlot("my_slot").withPublication("my_pub");
    return cdcRelay(builder(sinkRoute()), cdc);
  }

  private Relay.Builder cdcRelay(Relay.Builder builder, Cdc cdc) {
    return builder
        .from(outbox().withCdc(cdc))
        .withListener(
            new RelayListener() {
              @Override
              public void onWalMessage(String type) {
                heard.add(type);
              }
            });
  }

  private Route sinkRoute() {
    return route("sink", sink.publisher(false));
  }

  private static EmbeddedPostgres logicalServer() throws IOException {
    return EmbeddedPostgres.builder().setServerConfig("wal_level", "logical").start();
  }

  private static long postmasterOf(EmbeddedPostgres server) throws SQLException {
    try (Connection connection = server.getPostgresDatabase().getConnection()) {
      String sql = "SELECT split_part(pg_read_file('postmaster.pid'), chr(10), 1)::bigint";
      return Sql.query(connection, Long.class, sql).get(0);
    }
  }

  private static String url(String user) {
    return server.getJdbcUrl(user, "postgres");
  }
}
