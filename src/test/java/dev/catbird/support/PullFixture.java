package dev.catbird.support;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Jobs;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For tests that put jobs in their states by pulling them, and so need no runtime. */
public abstract class PullFixture {
  protected static final Queue QUEUE = Queue.named("main");
  protected static final JobType<String> TEXT =
      QUEUE.jobType("text", String.class).withBackoff(Backoff.fixed(Duration.ZERO));
  protected static final JobType<String> OTHER = QUEUE.jobType("other", String.class);
  protected static final Duration VISIBILITY = ofMinutes(10);

  @RegisterExtension protected final TestDatabase db = new TestDatabase();

  protected Catbird catbird() {
    return db.catbird();
  }

  protected Catbird otherProcess() {
    catbird();
    return db.newCatbird(db.pool());
  }

  /** Claims in a process that remembers no earlier claim, and so looks from the queue's head. */
  protected <T> List<Job<T>> claim(JobType<T> type, int max) {
    return otherProcess().pull(type).claim(max, VISIBILITY);
  }

  protected long enqueue(String payload) {
    return enqueue(TEXT.job(payload));
  }

  protected long enqueue(NewJob<?> job) {
    return catbird().enqueue(job).id();
  }

  protected void enqueueMany(JobType<String> type, int count) {
    catbird().enqueueAll(IntStream.range(0, count).mapToObj(i -> type.job("" + i)).toList());
  }

  /** Enqueues a job and claims it. No other of its type may be ready. */
  protected <T> Job<T> running(NewJob<T> job) {
    long id = enqueue(job);
    List<Job<T>> claimed = claim(job.type(), 1);
    assertThat(claimed).extracting(Job::id).containsExactly(id);
    return claimed.get(0);
  }

  protected <T> long completed(NewJob<T> job) {
    Job<T> claimed = running(job);
    catbird().pull(job.type()).complete(claimed);
    return claimed.id();
  }

  protected <T> long failed(NewJob<T> job) {
    Job<T> claimed = running(job);
    catbird().pull(job.type()).fail(claimed, new PermanentFailureException("broken"));
    return claimed.id();
  }

  protected JobStatus status(long id) {
    return catbird().jobStatus(id).orElseThrow();
  }

  protected JobState state(long id) {
    return status(id).state();
  }

  protected Jobs all() {
    return catbird().jobs(JobFilter.all());
  }

  protected Jobs only(long id) {
    return catbird().jobs(JobFilter.all().withId(id));
  }

  protected static List<String> payloads(List<Job<String>> jobs) {
    return jobs.stream().map(Job::payload).toList();
  }
}
