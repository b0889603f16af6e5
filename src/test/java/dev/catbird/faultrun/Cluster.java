package dev.catbird.faultrun;

import dev.catbird.support.ChildJvm;
import dev.catbird.support.Sql;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.util.FileSystemUtils;

/** The server that is the primary now, and the faults that befall it. */
final class Cluster implements AutoCloseable {
  private static final String TERMINATE =
      """
      SELECT count(*) FILTER (WHERE pg_terminate_backend(pid)) > 0
      FROM pg_stat_activity WHERE application_name = ?""";

  private final Path directory;
  private final Path programs;
  private final List<Server> servers = new CopyOnWriteArrayList<>();
  private volatile Server primary;

  Cluster(Path directory) throws IOException, SQLException {
    this.directory = directory;
    Path data = directory.resolve("server-0");
    try (EmbeddedPostgres fresh =
            EmbeddedPostgres.builder()
                .setDataDirectory(data)
                .setCleanDataDirectory(false)
                .setPGStartupWait(Patience.LIMIT)
                .start();
        Connection connection = fresh.getPostgresDatabase().getConnection()) {
      String bin = "SELECT setting FROM pg_config WHERE name = 'BINDIR'";
      programs = Path.of(Sql.query(connection, String.class, bin).get(0));
    }
    primary = start(new Server(programs, data));
  }

  Server primary() {
    return primary;
  }

  /**
   * Never during a failover: ending a backend that waits for the standby shows others a commit that
   * the standby lacks, and PostgreSQL itself then loses it.
   */
  synchronized boolean terminateBackends(String application) throws SQLException {
    return primary.value(Boolean.class, TERMINATE, application);
  }

  /** Kills one backend, upon which the server ends all others and recovers from its WAL. */
  void killBackend() throws SQLException {
    try (Connection victim = primary.connect();
        Connection witness = primary.connect()) {
      int pid = Sql.query(victim, Integer.class, "SELECT pg_backend_pid()").get(0);
      ProcessHandle.of(pid).orElseThrow().destroyForcibly();
      Patience.until("the server notices its dead backend", () -> !witness.isValid(0));
    }
    Patience.until("the server has recovered", () -> primary.holds("true"));
  }

  void crash(Duration down) throws IOException, InterruptedException {
    primary.crash();
    primary.awaitExit();
    Thread.sleep(down.toMillis());
    primary.start();
  }

  void readOnlyFor(Duration spell) throws SQLException, InterruptedException {
    primary.set("default_transaction_read_only", "on");
    Thread.sleep(spell.toMillis());
    primary.set("default_transaction_read_only", "off");
  }

  /** Opens a transaction whose snapshot and id are older than all that follows. */
  Connection openSnapshot() {
    List<Connection> opened = new ArrayList<>();
    Patience.until(
        "a snapshot is open",
        () -> {
          Connection report = primary.connect();
          try {
            Sql.execute(report, "BEGIN ISOLATION LEVEL REPEATABLE READ");
            Sql.execute(report, "SELECT pg_current_xact_id()");
          } catch (IllegalStateException e) {
            report.close();
            throw e;
          }
          return opened.add(report);
        });
    return opened.get(0);
  }

  /**
   * Cuts the primary off from a synchronous standby, so that it has commits which the standby never
   * gets, and then crashes it. Clients find the standby read-only before it is promoted.
   */
  void failOver(Duration spell) throws IOException, SQLException, InterruptedException {
    Server old = primary;
    Server standby = synchronousStandby();
    int sender = old.value(Integer.class, "SELECT pid FROM pg_stat_replication");
    synchronized (this) {
      ChildJvm.signal("STOP", sender);
      try {
        Patience.until(
            "a commit waits for the standby",
            () -> old.holds("EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep')"));
        old.crash();
      } finally {
        ProcessHandle.of(sender).ifPresent(ProcessHandle::destroyForcibly);
      }
      old.awaitExit();
      primary = standby;
    }
    Thread.sleep(spell.toMillis());
    standby.execute("SELECT pg_promote(false)");
    Patience.until("the standby is promoted", () -> standby.holds("NOT pg_is_in_recovery()"));
    FileSystemUtils.deleteRecursively(old.data());
  }

  @Override
  public void close() throws IOException, InterruptedException {
    for (Server server : servers) {
      server.crash();
      server.awaitExit();
    }
  }

  private Server synchronousStandby() throws IOException, SQLException {
    Path data = directory.resolve("server-" + servers.size());
    BaseBackup.take(primary, data);
    String source = "host=127.0.0.1 user=postgres port=" + primary.address().getPort();
    Server standby =
        start(
            new Server(
                programs,
                data,
                "primary_conninfo=" + source,
                "primary_slot_name=" + BaseBackup.SLOT));
    awaitStandby();
    primary.set("synchronous_standby_names", "walreceiver");
    // It is the checkpointer that tells commits to wait, once it has read the new setting.
    primary.execute("CHECKPOINT");
    awaitStandby();
    return standby;
  }

  private void awaitStandby() throws SQLException {
    String written = primary.value(String.class, "SELECT pg_current_wal_lsn()::text");
    Patience.until(
        "the standby has caught up",
        () -> primary.holds("SELECT flush_lsn >= ?::pg_lsn FROM pg_stat_replication", written));
  }

  private Server start(Server server) {
    servers.add(server);
    server.start();
    return server;
  }
}
