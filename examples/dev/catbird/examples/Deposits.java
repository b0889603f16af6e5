package dev.catbird.examples;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Signal;
import dev.catbird.job.WorkflowStatus;

/** A deposited file is extracted and scanned side by side, and then waits for a decision. */
public final class Deposits {
  record Deposit(String file) {}

  record ScanResult(boolean clean) {}

  record Decision(boolean approved) {}

  static final Queue DEPOSITS = Queue.named("deposits");
  static final Queue INGEST = Queue.named("ingest").withConcurrency(4);

  static final JobType<Deposit> SUBMITTED = DEPOSITS.jobType("submitted", Deposit.class);
  static final JobType<Deposit> EXTRACT = INGEST.jobType("extract", Deposit.class);
  static final JobType<Deposit> PUBLISH = DEPOSITS.jobType("publish", Deposit.class);
  static final JobType<Deposit> ARCHIVE = DEPOSITS.jobType("archive", Deposit.class);

  static final JobType<Deposit> SCAN = INGEST.jobType("scan", Deposit.class);
  static final Output<ScanResult> SCANNED = SCAN.output(ScanResult.class);

  static final Signal<Decision> DECISION = Signal.named("decision", Decision.class);
  static final JobType<Deposit> REVIEW =
      DEPOSITS.jobType("review", Deposit.class).withSignal(DECISION, ofDays(30));

  private Deposits() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .handle(SUBMITTED, Deposits::submitted)
          .handle(EXTRACT, job -> {})
          .handle(SCAN, job -> job.setOutput(SCANNED, scan(job.payload())))
          .handle(REVIEW, Deposits::review)
          .handle(PUBLISH, job -> System.out.println("published " + job.payload().file()))
          .handle(ARCHIVE, job -> System.out.println("archived " + job.payload().file()))
          .start();

      submitAndApprove(catbird, new Deposit("thesis.pdf"));
      submitAndApprove(catbird, new Deposit("macro.docm"));
    }
  }

  private static void submitAndApprove(Catbird catbird, Deposit deposit) {
    long workflow = catbird.enqueue(SUBMITTED, deposit).id();
    catbird.signal(workflow, DECISION, new Decision(true));
    WorkflowStatus done = catbird.awaitWorkflow(workflow, ofMinutes(1));
    System.out.println(done.state() + " after " + done.jobs().size() + " jobs");
  }

  static void submitted(Job<Deposit> job) {
    job.enqueue(EXTRACT, job.payload());
    job.enqueue(SCAN, job.payload());
    job.enqueueAfter(REVIEW, job.payload()); // after both
  }

  static void review(Job<Deposit> job) {
    boolean clean = job.dependencyOutput(SCANNED).clean();
    boolean approved = job.signalIfReceived(DECISION).map(Decision::approved).orElse(false);
    job.enqueue(clean && approved ? PUBLISH : ARCHIVE, job.payload());
  }

  private static ScanResult scan(Deposit deposit) {
    return new ScanResult(!deposit.file().endsWith(".docm"));
  }
}
