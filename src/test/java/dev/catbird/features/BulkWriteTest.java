package dev.catbird.features;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobContent;
import dev.catbird.job.JobState;
import dev.catbird.job.NewJob;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Batches that are large enough to go by COPY behave as small ones do. */
class BulkWriteTest extends FeatureTest {
  private final List<NewJob<String>> jobs = new ArrayList<>(numberedJobs(1000));

  @Test
  void eachJobKeepsItsPayloadAndOptions() {
    String large = "é".repeat(100_000);
    jobs.set(600, TEXT.job(large).withHeader("a", "b").withPriority(3).withDelay(ofHours(1)));
    List<Enqueued> answers = catbird().enqueueAll(jobs);

    long id = answers.get(600).id();
    JobContent content = catbird().jobContent(id).orElseThrow();
    assertThat(content.payload(String.class)).isEqualTo(large);
    assertThat(content.headers()).isEqualTo(Map.of("a", "b"));
    assertThat(status(id).priority()).isEqualTo(3);
    assertThat(status(id).dueAt()).isEqualTo(status(id).createdAt().plus(ofHours(1)));
    assertThat(catbird().jobContent(answers.get(999).id()).orElseThrow().payload(String.class))
        .isEqualTo("999");
  }

  @Test
  void aBadPayloadLateInTheBatchLeavesNothingAndHarmsNoTransaction() throws SQLException {
    Catbird strict = migrated(builder().withMaxPayloadSize(100));
    jobs.set(900, TEXT.job("x".repeat(200)));
    Connection tx = db.begin();

    assertThatIllegalArgumentException().isThrownBy(() -> strict.enqueueAll(jobs));
    assertThatIllegalArgumentException().isThrownBy(() -> strict.on(tx).enqueueAll(jobs));
    assertThat(storedRows()).isZero();
    strict.on(tx).enqueueAll(jobs.subList(0, 900));
    assertThat(storedRows()).isZero();
    tx.commit();
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isEqualTo(900);
  }

  @Test
  void aHandlerCanDropTheContentOfOneJob() {
    List<Enqueued> answers = catbird().enqueueAll(jobs);
    start(
        TEXT,
        job -> {
          if (job.payload().equals("0")) {
            job.dropOnCompletion();
          }
        });

    assertThat(awaitEnd(answers.get(0).id()).state()).isEqualTo(JobState.COMPLETED);
    assertThat(catbird().jobContent(answers.get(0).id())).isEmpty();
    assertThat(catbird().jobContent(awaitEnd(answers.get(1).id()).id())).isPresent();
  }
}
