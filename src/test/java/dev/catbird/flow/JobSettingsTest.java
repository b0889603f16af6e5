package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.job.Backoff;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JobSettingsTest extends FlowFixture {
  @Test
  void aQueuesDefaultsApplyUnlessTheTypeSaysOtherwise() {
    Backoff backoff = Backoff.fixed(ofSeconds(7));
    JobType<Void> type =
        QUEUE
            .withMaxAttempts(2)
            .withBackoff(backoff)
            .withTimeout(ofSeconds(8))
            .withTimeToLive(ofSeconds(9))
            .jobType("t");
    assertThat(type.maxAttempts()).isEqualTo(2);
    assertThat(type.backoff()).isEqualTo(backoff);
    assertThat(type.timeout()).isEqualTo(ofSeconds(8));
    assertThat(type.job().timeToLive()).contains(ofSeconds(9));
    assertThat(type.withMaxAttempts(5).maxAttempts()).isEqualTo(5);
  }

  @Test
  void aJobsAttemptsAndBackoffOverrideItsTypes() {
    start(
        TEXT.withMaxAttempts(1),
        job -> {
          throw new IOException("down");
        });
    assertThat(awaitEnd(enqueue(TEXT.job("x").withMaxAttempts(3)), FAILED).attempts()).isEqualTo(3);
    for (Backoff backoff :
        List.of(Backoff.fixed(ofHours(4)), Backoff.exponential(ofHours(4), ofDays(1)))) {
      long id = enqueue(TEXT.job("x").withMaxAttempts(2).withBackoff(backoff));
      assertThat(awaitScheduled(id).dueAt())
          .isBetween(db.now().plus(ofHours(3)), db.now().plus(ofHours(5)));
    }
  }

  @Test
  void optionsThatCannotBeHonouredAreRefused() {
    NewJob<String> job = TEXT.job("x");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> job.withBackoff(attempt -> Duration.ZERO))
        .withMessageContaining("Backoff.fixed");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> job.withUniqueKey("a").withDeduplicationKey("b"))
        .withMessageContaining("not both");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> job.withOrderingKey("a").withConcurrencyKey("b"))
        .withMessageContaining("not both");
  }

  @Test
  void aTypeSetsHowOftenItsJobsMayLoseTheirClaim() {
    JobType<String> type = text(QUEUE.withClaimDuration(ofSeconds(1))).withMaxLostClaims(1);
    long id = enqueue(type.job("x"));
    loseProcess(
        type,
        () -> {
          start(type, this::record);
          awaitEnd(id, FAILED);
        });
    assertThat(status(id).errors().get(0).summary()).contains("lost its claim");
    assertThat(ran).isEmpty();
  }

  @Test
  void aRenamedTypeRunsTheJobsAndKeepsTheKeysOfItsFormerName() {
    JobType<String> renamed = QUEUE.jobType("renamed", String.class).withFormerNames("text");
    Output<String> result = renamed.output(String.class);
    long old = enqueue(TEXT.job("old").withDeduplicationKey("k"));
    start(renamed, job -> job.setOutput(result, job.payload()));
    assertThat(awaitEnd(old, COMPLETED).output(result)).contains("old");
    assertThat(enqueue(renamed.job("new").withDeduplicationKey("k"))).isEqualTo(old);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> process().handle(renamed, this::record).handle(TEXT, this::record))
        .withMessageContaining("former name");
  }

  @Test
  void aKeyThatIsInheritedWhileItsJobIsRemovedGoesWithThatJob() throws SQLException {
    JobType<String> renamed = QUEUE.jobType("renamed", String.class).withFormerNames("text");
    catbird().cancelJob(enqueue(TEXT.job("old").withDeduplicationKey("k")));
    Connection tx = db.begin();
    catbird().on(tx).declare(renamed);
    String waiting =
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = ? AND wait_event_type = 'Lock'";

    CompletableFuture<Long> purged =
        CompletableFuture.supplyAsync(
            () -> catbird().jobs(JobFilter.all()).purge(), work -> new Thread(work).start());
    Wait.until(() -> purged.isDone() || db.queryLong(waiting, db.schema()) > 0);
    tx.commit();

    assertThat(purged).succeedsWithin(Wait.LIMIT).isEqualTo(1L);
    assertThat(catbird().enqueue(renamed.job("new").withDeduplicationKey("k")).duplicate())
        .isFalse();
  }
}
