package dev.catbird.faults;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.RuntimeListener;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.TestDatabase;
import java.sql.Connection;
import java.util.List;

/** A worker in a process of its own, with a job type for each way of being caught by a fault. */
public final class WorkerProcess {
  /** Waits until the test says to proceed. */
  static final JobType<Void> WAITS = Leases.QUEUE.jobType("waits");

  /** Writes to the ledger in the job's transaction, and then waits. */
  static final JobType<Void> WRITES = Leases.QUEUE.jobType("writes");

  /** Writes and completes in a transaction of its own, and waits before it commits. */
  static final JobType<Void> COMPLETES = Leases.QUEUE.jobType("completes");

  static final JobType<Void> KILLS = Leases.QUEUE.jobType("kills");

  /** Takes long enough to be running still when {@link #KILLS} strikes. */
  static final JobType<Void> BYSTANDER = Leases.QUEUE.jobType("bystander");

  static final String ENTRY = "child";

  private WorkerProcess() {}

  /** Starts a worker and waits until these jobs have got as far as they go unaided. */
  static ChildJvm start(TestDatabase db, List<Long> jobs) {
    ChildJvm child = db.closeLater(ChildJvm.start(WorkerProcess.class, db.schema()));
    jobs.forEach(id -> child.awaitLine("waiting in " + id));
    return child;
  }

  static void awaitClaimLost(ChildJvm child, long id) {
    child.awaitLine("lost " + id);
  }

  public static void main(String[] arguments) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(System.getenv("DATABASE_URL"));
    pool.setMaximumPoolSize(4);
    Catbird catbird = Catbird.builder(pool).withSchema(arguments[0]).build();
    Ledger ledger = new Ledger(arguments[0]);
    catbird
        .runtime()
        .handle(WAITS, WorkerProcess::pause)
        .handleInTransaction(
            WRITES,
            (job, tx) -> {
              ledger.write(tx, ENTRY);
              pause(job);
            })
        .handle(
            COMPLETES,
            job -> {
              try (Connection tx = pool.getConnection()) {
                tx.setAutoCommit(false);
                ledger.write(tx, ENTRY);
                catbird.on(tx).complete(job);
                pause(job);
                tx.commit();
              }
            })
        .handle(KILLS, job -> Runtime.getRuntime().halt(1))
        .handle(BYSTANDER, job -> Thread.sleep(300))
        .withListener(
            new RuntimeListener() {
              @Override
              public void onClaimLost(Job<?> job) {
                System.out.println("lost " + job.id());
              }
            })
        .start();
  }

  private static void pause(Job<?> job) {
    System.out.println("waiting in " + job.id());
    ChildJvm.awaitProceed();
  }
}
