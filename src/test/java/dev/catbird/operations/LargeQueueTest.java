package dev.catbird.operations;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Operations;
import dev.catbird.job.Count;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Jobs;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeQueueTest extends PullFixture {
  private static final String ADD_LIVE =
      """
      INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type)
      SELECT id, id, cb_now() - id * interval '1 ms', 0, 0, 'main', 'other'
      FROM unnest(cb_next_ids(?)) AS id""";

  private static final String ADD_ENDED =
      """
      INSERT INTO cb_job_results
        (id, message_id, due_at, ended_at, priority, attempts, state, grouped, queue, type)
      SELECT id, id, cb_now(), cb_now() - id * interval '1 s', 0, 1, 'COMPLETED', false, 'main', 'other'
      FROM unnest(cb_next_ids(?)) AS id""";

  private static final String ROWS_READ =
      """
      SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
      WHERE relnamespace = ?::regnamespace""";

  @Test
  void countsAndFirstPagesReadNoMoreRowsAsJobsPileUp() throws SQLException {
    failed(TEXT.job("rare").withOrderingKey("k"));
    Connection tx = db.begin();
    store(15_000);
    List<Long> before = rowsReadByEachQuestion(tx);
    store(45_000);
    List<Long> after = rowsReadByEachQuestion(tx);

    Map<JobState, Count> counts = catbird().queueStatus(QUEUE).counts();
    assertThat(counts.get(FAILED)).isEqualTo(new Count(1, true));
    for (Count estimate : List.of(counts.get(READY), counts.get(COMPLETED))) {
      assertThat(estimate.exact()).isFalse();
      assertThat(estimate.value()).isBetween(40_000L, 80_000L);
    }
    SoftAssertions softly = new SoftAssertions();
    for (int i = 0; i < before.size(); i++) {
      softly
          .assertThat(after.get(i))
          .as("question %d", i)
          .isBetween(1L, before.get(i) * 3 / 2 + 50);
    }
    softly.assertAll();
  }

  @ParameterizedTest(name = "newest first: {0}")
  @ValueSource(booleans = {false, true})
  void pagesOfARareTypeMissNoneOfItsJobsInABacklog(boolean newestFirst) {
    long ended = failed(TEXT.job("ended"));
    db.execute(ADD_LIVE, 25_000);
    // All due at once, as after one large enqueue. Rare jobs lie at and around the pages' ends.
    db.execute(
        """
        UPDATE cb_jobs SET due_at = cb_now() + interval '1 hour', blocked = id % 5000 = 7,
          type = CASE WHEN (id + 5) % 5000 < 15 THEN 'text' ELSE type END""");
    db.execute(
        "INSERT INTO cb_messages (id, created_at, payload) SELECT id, cb_now(), '0' FROM cb_jobs");
    List<Long> expected = new ArrayList<>(List.of(ended));
    expected.addAll(db.query(Long.class, "SELECT id FROM cb_jobs WHERE type = 'text' ORDER BY id"));
    JobFilter filter = JobFilter.all().withType("text");
    if (newestFirst) {
      Collections.reverse(expected);
    }
    Jobs jobs = catbird().jobs(newestFirst ? filter.withNewestFirst() : filter);

    JobPage page = jobs.list(1000);
    List<JobStatus> found = new ArrayList<>(page.jobs());
    assertThat(page.next()).isPresent();
    while (page.next().isPresent()) {
      page = jobs.list(1000, page.next().get());
      found.addAll(page.jobs());
    }

    assertThat(found).extracting(JobStatus::id).isEqualTo(expected);
    assertThat(jobs.count().isRough()).isTrue();
  }

  @Test
  void aRunningJobBehindABacklogIsCountedOrTheCountIsAnEstimate() {
    runningBehindABacklog();
    Count count = catbird().jobs(JobFilter.all().withState(RUNNING)).count();
    assertThat(count)
        .matches(running -> running.value() == 1 || !running.exact(), "one, or an estimate");
  }

  @Test
  void cancellingAQueueReachesARunningJobBehindABacklog() {
    Job<String> job = runningBehindABacklog();
    catbird().jobs(JobFilter.all().withQueue("main").withType("text")).cancel();
    assertThat(job.isCancelled()).isTrue();
  }

  private Job<String> runningBehindABacklog() {
    Job<String> job = running(TEXT.job("deep"));
    db.execute(ADD_LIVE, 10_001);
    db.execute("UPDATE cb_jobs SET due_at = due_at - interval '1 hour' WHERE type = 'other'");
    return job;
  }

  private void store(int each) {
    db.execute(ADD_LIVE, each);
    db.execute(ADD_ENDED, each);
  }

  private List<Long> rowsReadByEachQuestion(Connection tx) {
    JobFilter all = JobFilter.all();
    List<Consumer<Operations>> questions = new ArrayList<>(List.of(Operations::queues));
    for (JobFilter filter :
        List.of(
            all,
            all.withNewestFirst(),
            all.withState(FAILED),
            all.withState(COMPLETED).withQueue("main"),
            all.withKey("k"),
            all.withWorkflow(1),
            all.withType("text"),
            all.withType("text").withNewestFirst(),
            all.withType("other"),
            all.withType("text").withState(FAILED, COMPLETED))) {
      questions.add(operations -> operations.jobs(filter).list(20));
      questions.add(operations -> operations.jobs(filter).count());
    }
    questions.add(operations -> operations.jobs(all.withType("text")).skim(20));
    questions.add(
        operations -> operations.throughput(Instant.EPOCH, db.now(), Duration.ofHours(1), 100));
    return questions.stream()
        .map(
            question -> {
              long before = rowsRead(tx);
              question.accept(catbird().on(tx));
              return rowsRead(tx) - before;
            })
        .toList();
  }

  private long rowsRead(Connection tx) {
    return Sql.query(tx, Long.class, ROWS_READ, db.schema()).get(0);
  }
}
