package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.Catbird;
import dev.catbird.error.CatbirdException;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Storage;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Roles that have only what the guide gives them, in the statements that it prints. */
class HostRoleTest extends DatabaseFixture {
  private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);

  private final String migrator = db.schema() + "_migrator";
  private final String app = db.schema() + "_app";
  private final String password = UUID.randomUUID().toString();

  @BeforeEach
  void createRoles() {
    for (String role : List.of(migrator, app)) {
      db.execute("CREATE ROLE %s LOGIN PASSWORD '%s'".formatted(role, password));
      db.closeLater(() -> db.execute("DROP OWNED BY %1$s CASCADE; DROP ROLE %1$s".formatted(role)));
    }
    // As a hardened database has it.
    db.execute(
        "ALTER DEFAULT PRIVILEGES FOR ROLE " + migrator + " REVOKE ALL ON ROUTINES FROM PUBLIC");
  }

  @ParameterizedTest
  @EnumSource
  void documentedGrantsAreEnoughForEveryFeature(Storage storage) throws Exception {
    Tour tour = new Tour(db.withStorage(storage));
    db.execute("ALTER SCHEMA " + tour.home() + " OWNER TO " + migrator);
    db.execute("GRANT USAGE ON SCHEMA " + tour.home() + " TO " + app);
    db.execute(documented("CREATE SCHEMA"));
    tour.install(as(migrator));
    db.execute(documented("GRANT USAGE ON SCHEMA"));
    db.execute(documented("ON outbox").replaceAll("\\boutbox", tour.home() + ".outbox"));
    if (storage == Storage.UNLOGGED) {
      // As after a crash, when the next enqueue has to move the sequence.
      db.execute("TRUNCATE cb_intact");
    }

    DataSource pool = as(app);
    db.newCatbird(pool).migrate();
    tour.takeInstalled(pool);
  }

  @Test
  void roleThatMayCreateSchemasMigratesUpAndDown() {
    String database = db.query(String.class, "SELECT quote_ident(current_database())").get(0);
    db.execute("GRANT CREATE ON DATABASE " + database + " TO " + migrator);
    Catbird catbird = db.newCatbird(as(migrator));

    Workout.run(catbird, catbird);
    catbird.forceMigrateDownTo(0);

    assertThat(db.query(String.class, "SELECT to_regclass('cb_jobs')::text")).containsOnlyNulls();
  }

  @Test
  void roleWithoutGrantsIsToldSo() {
    catbird();

    assertThatThrownBy(db.newCatbird(as(app))::queues)
        .isInstanceOf(CatbirdException.class)
        .hasMessageContainingAll("permission denied", db.schema());
  }

  @Test
  void loginThatIsRefusedForAWhileCostsNoAttempt() throws IOException {
    JobType<Void> type = Queue.named("work").jobType("job");
    long id = catbird().enqueue(type.job()).id();
    db.execute(documented("GRANT USAGE ON SCHEMA"));
    Recorder recorder = new Recorder();
    CountDownLatch mayEnd = new CountDownLatch(1);
    db.start(
        db.newCatbird(unpooled(app))
            .runtime()
            .withListener(recorder)
            .handle(type, job -> mayEnd.await()));
    recorder.awaitStarted(1);

    // As while a password is being changed.
    db.execute("ALTER ROLE " + app + " NOLOGIN");
    mayEnd.countDown();
    Wait.until(() -> recorder.failedParts.stream().anyMatch(part -> part.contains("settle")));
    db.execute("ALTER ROLE " + app + " LOGIN");

    Jobs.awaitUntroubled(catbird(), List.of(id));
    assertThat(recorder.startedIds()).containsExactly(id);
  }

  private String documented(String words) throws IOException {
    return SQL_BLOCK
        .matcher(Files.readString(Path.of("docs/production.md")))
        .results()
        .map(block -> block.group(1))
        .filter(sql -> sql.contains(words))
        .findFirst()
        .orElseThrow()
        .replaceAll("\\bcatbird\\b", db.schema())
        .replaceAll("\\bmigrator\\b", migrator)
        .replaceAll("\\bapp\\b", app);
  }

  private DataSource as(String role) {
    return db.newPool(config -> config.setDataSource(unpooled(role)));
  }

  private DataSource unpooled(String role) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(TestServer.jdbcUrl());
    source.setUser(role);
    source.setPassword(password);
    return source;
  }
}
