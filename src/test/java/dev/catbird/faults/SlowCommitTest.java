package dev.catbird.faults;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Transactions that notify commit one at a time, so a slow one holds up the next. */
class SlowCommitTest {
  private static final JobType<Void> PARENT = Queue.named("parents").jobType("parent");
  private static final JobType<Void> CHILD = Queue.named("children").jobType("child");
  private static final JobType<Void> REPORTER =
      Queue.named("reporters").withEvents().jobType("reporter");
  private static final String SESSIONS = "SELECT count(*) FROM pg_stat_activity WHERE ";

  @RegisterExtension static final RestartableServer SERVER = new RestartableServer();

  @RegisterExtension final TestDatabase db = new TestDatabase(SERVER.jdbcUrl());

  @Test
  void aCompletionAndAProgressEventWaitForTheirTurnsAndAreNotPutOff() throws Exception {
    // Only the slow transaction waits for the standby, which does not exist.
    db.execute("ALTER ROLE postgres SET synchronous_commit = local");
    Catbird catbird = db.catbird();
    long parent = catbird.enqueue(PARENT.job()).id();
    long reporter = catbird.enqueue(REPORTER.job()).id();
    db.execute("CREATE TABLE public.slow ()");
    Connection slow = db.begin();
    Sql.execute(slow, "SET synchronous_commit = on");
    CompletableFuture<Void> mayEnd = new CompletableFuture<>();
    db.closeLater(() -> mayEnd.complete(null));
    CompletableFuture<Void> slowCommit = new CompletableFuture<>();
    db.closeLater(() -> slowCommit.complete(null));
    Recorder recorder = new Recorder();
    db.start(
        db.newCatbird(db.newPool(config -> {}))
            .runtime()
            .withListener(recorder)
            .handle(
                PARENT,
                job -> {
                  mayEnd.join();
                  job.enqueue(CHILD.job());
                })
            .handle(
                REPORTER,
                job -> {
                  mayEnd.join();
                  // Again, since an event that closely follows another sends no notification.
                  while (!slowCommit.isDone()) {
                    job.reportProgress(0.5, "half");
                    Thread.sleep(10);
                  }
                }));
    recorder.awaitStarted(2);
    db.execute("ALTER SYSTEM SET synchronous_standby_names = 'absent'");
    db.execute("SELECT pg_reload_conf()");
    new Thread(
            () -> {
              // Again until the setting has taken effect.
              while (!slowCommit.isDone()) {
                Sql.execute(slow, "INSERT INTO public.slow DEFAULT VALUES; NOTIFY slow; COMMIT");
              }
            })
        .start();
    try {
      Wait.until(() -> db.queryLong(SESSIONS + "wait_event = 'SyncRep'") > 0);
      mayEnd.complete(null);

      Wait.until(
          () ->
              db.queryLong(
                      SESSIONS + "wait_event = 'object' AND query_start < now() - interval '0.5 s'")
                  > 1);
    } finally {
      slowCommit.complete(null);
      db.execute("ALTER SYSTEM RESET synchronous_standby_names");
      db.execute("SELECT pg_reload_conf()");
    }
    Jobs.awaitUntroubled(catbird, List.of(parent, reporter));
  }
}
