package dev.catbird.features;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the feature tests share: a database, a queue and short ways to ask about a job. */
abstract class FeatureTest {
  static final Queue QUEUE = Queue.named("main");

  /** Retried at once, so that no test waits for a backoff. */
  static final JobType<String> TEXT =
      QUEUE.jobType("text", String.class).withBackoff(Backoff.fixed(Duration.ZERO));

  @RegisterExtension final TestDatabase db = new TestDatabase();

  Catbird catbird() {
    return db.catbird();
  }

  /** A Catbird that shares only the database with {@link #catbird}. */
  Catbird otherProcess() {
    catbird();
    return db.newCatbird(db.pool());
  }

  Catbird.Builder builder() {
    return Catbird.builder(db.pool()).withSchema(db.schema());
  }

  /** A Catbird with other settings, on the migrated schema. */
  Catbird migrated(Catbird.Builder builder) {
    catbird();
    return db.closeLater(builder.build());
  }

  <T> CatbirdRuntime start(JobType<T> type, JobHandler<T> handler) {
    return db.start(catbird().runtime().handle(type, handler));
  }

  long enqueue(String payload) {
    return catbird().enqueue(TEXT, payload).id();
  }

  JobStatus status(long id) {
    return catbird().jobStatus(id).orElseThrow();
  }

  JobStatus awaitEnd(long id) {
    return catbird().awaitJob(id, Wait.LIMIT);
  }

  /** Rows in any table that an enqueue writes. */
  long storedRows() {
    return db.queryLong(
        """
        SELECT (SELECT count(*) FROM cb_messages) + (SELECT count(*) FROM cb_jobs)
             + (SELECT count(*) FROM cb_job_results) + (SELECT count(*) FROM cb_keys)
             + (SELECT count(*) FROM cb_job_errors)""");
  }

  /** Creates a table of the application's own, {@code notes}, and answers with its insert. */
  String createNotes() {
    catbird();
    db.execute("CREATE TABLE notes (note text UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    return "INSERT INTO " + db.schema() + ".notes VALUES (?)";
  }

  List<String> notes() {
    return db.query(String.class, "SELECT note FROM notes ORDER BY note");
  }

  static List<NewJob<String>> numberedJobs(int count) {
    return IntStream.range(0, count).mapToObj(i -> TEXT.job(Integer.toString(i))).toList();
  }

  static void alwaysFail(Job<?> job) throws IOException {
    throw new IOException("attempt " + job.attempt() + " broke");
  }
}
