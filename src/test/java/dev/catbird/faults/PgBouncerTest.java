package dev.catbird.faults;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.PgBouncer;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class PgBouncerTest {
  private static final JobType<Void> JOB = Queue.named("work").jobType("job");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private DataSource pooled;

  @BeforeEach
  void startPgBouncer(@TempDir Path directory) throws IOException {
    PgBouncer bouncer = db.closeLater(new PgBouncer(directory));
    pooled = db.newPool(config -> config.setJdbcUrl(bouncer.jdbcUrl()));
  }

  @Test
  void everythingWorksInTransactionMode() throws SQLException {
    Tour.take(db, pooled);
  }

  @Test
  void directConnectionBringsWakeUpsBack() {
    Catbird sender = db.catbird();
    WakeUpProbe probe = new WakeUpProbe(pooled);
    db.start(
        db.newCatbird(probe.dataSource())
            .runtime()
            .withDirectDataSource(DataSources.unpooled(TestServer.jdbcUrl()))
            .handle(JOB, job -> {}));

    probe.awaitWakeUp(sender, JOB);
  }
}
