package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.EXPIRED;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TimeToLiveTest extends FlowFixture {
  private static final JobType<String> BRIEF = TEXT.withTimeToLive(ofMinutes(10));

  @Test
  void aJobThatHasNotStartedInTimeExpiresAndCanBeRetried() {
    long byType = enqueue(BRIEF.job("by type"));
    long byJob = enqueue(TEXT.job("by job").withTimeToLive(ofMinutes(10)));
    long longer = enqueue(BRIEF.job("longer").withTimeToLive(ofHours(2)));
    db.advanceClock(ofHours(1));
    start(BRIEF, this::record);
    assertThat(awaitEnd(byType, EXPIRED).attempts()).isZero();
    awaitEnd(byJob, EXPIRED);
    awaitEnd(longer, COMPLETED);
    assertThat(ran).containsExactly("longer");
    assertThat(catbird().retryJob(byType)).isTrue();
    awaitEnd(byType, COMPLETED);
  }

  @Test
  void aJobThatCannotBeClaimedExpiresTooAndFreesItsKey() {
    long delayed = enqueue(BRIEF.job("delayed").withDelay(ofDays(1)).withOrderingKey("k"));
    long blocked = enqueue(BRIEF.job("blocked").withOrderingKey("k"));
    long next = enqueue(TEXT.job("next").withOrderingKey("k"));
    db.advanceClock(ofHours(1));
    start(BRIEF, this::record);
    awaitEnd(delayed, EXPIRED);
    awaitEnd(blocked, EXPIRED);
    awaitEnd(next, COMPLETED);
  }

  @Test
  void aJobThatHasStartedNeverExpires() {
    JobType<String> type = BRIEF.withBackoff(Backoff.fixed(ofHours(1)));
    start(
        type,
        job -> {
          if (job.attempt() == 1) {
            throw new IOException("once");
          }
        });
    long id = enqueue(type.job("x"));
    awaitScheduled(id);
    db.advanceClock(ofHours(2));
    awaitEnd(id, COMPLETED);
  }

  @Test
  void aHandlerReadsItsDueTimeAndExpiry() {
    Instant due = Instant.parse("2020-02-03T04:05:06Z");
    CompletableFuture<Job<String>> seen = new CompletableFuture<>();
    start(BRIEF, seen::complete);
    JobStatus status = awaitEnd(enqueue(BRIEF.job("x").withDueAt(due)), COMPLETED);
    assertThat(seen.join().dueAt()).isEqualTo(due);
    assertThat(seen.join().expiresAt()).contains(status.createdAt().plus(ofMinutes(10)));
  }
}
