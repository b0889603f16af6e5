package dev.catbird.streams;

import static dev.catbird.job.JobState.COMPLETED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Job;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TriggerTest extends StreamFixture {
  @Test
  void aJobSharesItsMessageAndSeesItsTopicAndPosition() throws Exception {
    CompletableFuture<Job<Integer>> handled = new CompletableFuture<>();
    db.start(catbird().runtime().trigger(Subscription.fromNow("t", "image.*.uploaded"), NUMBER));
    db.start(otherProcess().runtime().handle(NUMBER, handled::complete));
    catbird().publish("image.7.deleted", 1);
    long id =
        catbird()
            .publish(NewMessage.of("image.7.uploaded", 2).withKey("7").withHeader("h", "v"))
            .id();

    Job<Integer> job = resultOf(handled);
    assertThat(job.id()).isNotEqualTo(id);
    assertThat(job.payload()).isEqualTo(2);
    assertThat(job.headers()).isEqualTo(Map.of("h", "v"));
    assertThat(job.message().orElseThrow())
        .extracting(Message::id, Message::topic, Message::position, Message::key)
        .containsExactly(id, "image.7.uploaded", 2L, Optional.of("7"));
    assertThat(awaitEnd(job.id())).isEqualTo(COMPLETED);
    assertThat(rows("cb_job_results")).isEqualTo(1);
    assertThat(rows("cb_messages")).isEqualTo(2);
  }

  @Test
  void eachMessageBecomesOneJobThroughHandoversAndRefusedCommits() {
    catbird();
    // A sequence does not roll back, so every other transaction that adds jobs fails at its commit.
    db.execute(
        """
        CREATE SEQUENCE commits;
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
        AS $$ BEGIN RETURN CASE WHEN 1 / (nextval('commits') % 2) = 1 THEN NEW END; END $$;
        CREATE CONSTRAINT TRIGGER refused AFTER INSERT ON cb_jobs INITIALLY DEFERRED
        FOR EACH ROW WHEN (NEW.position % 50 = 0) EXECUTE FUNCTION refuse()""");
    Subscription trigger = ALL.withClaimDuration(ofSeconds(1));
    CatbirdRuntime holder = db.start(catbird().runtime().trigger(trigger, NUMBER));
    for (int last = 50; last <= 200; last += 50) {
      CatbirdRuntime next = db.start(otherProcess().runtime().trigger(trigger, NUMBER));
      publish(last - 49, last);
      holder.shutdownNow();
      holder = next;
      awaitPosition(trigger, last);
    }

    assertThat(db.queryLong("SELECT last_value FROM commits")).isGreaterThan(4);
    assertThat(db.query(Integer.class, "SELECT position::int FROM cb_jobs ORDER BY id"))
        .isEqualTo(range(1, 200));
  }

  @Test
  void aPayloadThatDoesNotFitFailsOnlyItsOwnJob() {
    catbird().publish("number", "not a number");
    publish(2, 2);
    db.start(catbird().runtime().trigger(ALL, NUMBER).handle(NUMBER, job -> {}));

    Wait.untilAsserted(
        () ->
            assertThat(db.query(String.class, "SELECT state::text FROM cb_job_results ORDER BY id"))
                .containsExactly("FAILED", "COMPLETED"));
  }
}
