package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.codec.Json;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JobCommandsTest extends OperatorFixture {
  @Test
  void firstJobOfAKeyIsNotSaidToWaitForItself() throws IOException {
    db.catbird();
    String[] enqueue = {"enqueue", "send", "--queue=mail", "--ordering-key=k", "--json"};
    long first = run(enqueue).json().get("id").asLong();
    run(enqueue).ok();

    assertThat(run("jobs", "list", "--oldest-first").ok())
        .containsSubsequence("key \"k\", next in turn", "key \"k\", held by job " + first);
  }

  @Test
  void enqueuedJobHasItsOptions() throws IOException {
    db.catbird().declare(SEND);
    String[] command = {
      "enqueue",
      "send",
      "{\"to\": \"é\", \"n\": 1.10}",
      "--priority=3",
      "--delay=1h30m",
      "--ordering-key=k",
      "--deduplication-key=d",
      "--header=a=b=c",
      "--json"
    };

    long id = run(command).json().get("id").asLong();

    assertThat(status(id).priority()).isEqualTo(3);
    assertThat(status(id).orderingKey()).contains("k");
    assertThat(Duration.between(status(id).createdAt(), status(id).dueAt()).toSeconds())
        .isBetween(5399L, 5401L);
    assertThat(run("jobs", "show", "" + id, "--json").ok())
        .contains("\"payload\":{\"to\": \"é\", \"n\": 1.10}", "\"headers\":{\"a\":\"b=c\"}");
    assertThat(run(command).json().get("duplicate").asBoolean()).isTrue();
  }

  @Test
  void undeclaredTypeNeedsItsQueue() throws IOException {
    db.catbird().declare(SEND);

    assertThat(run("enqueue", "other").failed(Exit.NOT_FOUND)).contains("--queue");
    assertThat(run("enqueue", "send", "--queue=x").failed(Exit.USAGE)).contains("\"mail\"");

    long id = run("enqueue", "other", "--queue=x", "--json").json().get("id").asLong();
    assertThat(status(id).queue()).isEqualTo("x");
  }

  @Test
  void waitingShowsTheOutcomeWithControlCharactersSpeltOut() {
    db.start(
        db.catbird()
            .runtime()
            .handle(
                SEND,
                job -> {
                  if (job.payload().text().equals("false")) {
                    throw new IOException("no \u001b[2J\u009b\u202e way");
                  }
                }));

    assertThat(run("enqueue", "send", "true", "--wait=30s").ok()).contains("COMPLETED");
    Shell.Result failed = run("enqueue", "send", "false", "--wait=30s");

    assertThat(failed.failed(Exit.FAILED)).contains("ended as FAILED");
    for (String text :
        List.of(failed.out(), run("jobs", "list").ok(), run("jobs", "list", "--json").ok())) {
      assertThat(text).containsIgnoringCase("no \\u001b[2J\\u009b\\u202e way");
    }
    run("enqueue", "send", "--delay=1h", "--wait=1ms").failed(Exit.TIMEOUT);
  }

  @Test
  void listGoesOverPagesAndSaysWhenThereIsMore() throws IOException {
    db.catbird().enqueueAll(Collections.nCopies(1200, SEND.job(Json.of("1"))));

    Shell.Result listed = run("jobs", "list", "--limit=1100", "--state=ready,failed", "--json");

    assertThat(listed.json().findValuesAsText("id")).hasSize(1100).doesNotHaveDuplicates();
    assertThat(listed.err()).contains("More jobs match");
    assertThat(run("jobs", "list", "--queue=other", "--json").json()).isEmpty();
    assertThat(run("jobs", "list", "--before=1h").ok()).contains("No jobs.");
  }

  @Test
  void cancelRetryAndPurgeById() {
    long id = enqueue();
    long other = enqueue();

    assertThat(run("jobs", "retry", "" + id).failed(Exit.REFUSED)).contains("READY");
    run("jobs", "cancel", "" + id, "999999", "--yes").failed(Exit.NOT_FOUND);
    assertThat(status(id).state()).isEqualTo(JobState.READY);

    run("jobs", "cancel", "" + id, "--yes").ok();
    assertThat(status(id).state()).isEqualTo(JobState.CANCELLED);
    run("jobs", "retry", "" + id).ok();
    assertThat(status(id).state()).isEqualTo(JobState.READY);
    run("jobs", "purge", "" + id, "--yes").ok();

    run("jobs", "show", "" + id).failed(Exit.NOT_FOUND);
    assertThat(status(other).state()).isEqualTo(JobState.READY);
  }

  @Test
  void purgeHappensOnlyOnAClearSelectionAndAYes() {
    long id = enqueue();
    long elsewhere = db.catbird().enqueue(Queue.named("other").jobType("t").job(null)).id();

    run("jobs", "purge", "--yes").failed(Exit.USAGE);
    run("jobs", "purge", "--all", "--queue=mail", "--yes").failed(Exit.USAGE);
    run("jobs", "purge", "--queue=", "--yes").failed(Exit.USAGE);
    shell.piping("y\n");
    assertThat(run("jobs", "purge", "--queue=mail").failed(Exit.REFUSED)).contains("--yes");
    shell.typing("\n");
    assertThat(run("jobs", "purge", "--queue=mail").failed(Exit.REFUSED))
        .contains("1 job", "[y/N]");
    assertThat(db.catbird().jobStatus(id)).isPresent();

    shell.typing("y\n");
    assertThat(run("jobs", "purge", "--queue=mail").ok()).contains("Purged 1 job.");
    assertThat(db.catbird().jobStatus(id)).isEmpty();
    assertThat(db.catbird().jobStatus(elsewhere)).isPresent();
  }

  @Test
  void longWorkShowsProgressOnStandardError() throws SQLException {
    enqueue();
    Connection blocker = db.begin();
    Sql.execute(blocker, "LOCK " + db.schema() + ".cb_jobs IN SHARE MODE");

    Shell.Running purge = shell.typing("").start(onSchema("jobs", "purge", "--all", "--yes"));
    assertThat(purge.await("Purging 1 job: (\\d+) left")).isEqualTo("1");
    blocker.rollback();

    assertThat(purge.result().join().ok()).isEqualToIgnoringNewLines("Purged 1 job.");
  }

  @Test
  void queuesAreListedPausedAndResumed() throws IOException {
    enqueue();

    // Options hold on either side of the subcommand.
    shell.run("queues", "--schema", db.schema(), "pause", "mail", "--wait=5s").ok();

    assertThat(db.catbird().queueStatus(MAIL).isPaused()).isTrue();
    assertThat(run("queues").ok()).containsPattern("mail +0 +0 +1 +0 +0 +0 .* yes");
    assertThat(run("queues", "--json").json().at("/0/counts/READY/value").asInt()).isEqualTo(1);
    run("queues", "resume", "mail").ok();
    assertThat(db.catbird().queueStatus(MAIL).isPaused()).isFalse();
    run("queues", "pause", "mial").failed(Exit.NOT_FOUND);
  }

  @Test
  void signalReachesItsWorkflowOnce() {
    Signal<Boolean> approval = Signal.named("approval", Boolean.class);
    JobType<Void> review = MAIL.jobType("review").withSignal(approval);
    CompletableFuture<Boolean> received = new CompletableFuture<>();
    String id = "" + db.catbird().enqueue(review.job(null)).id();
    assertThat(run("jobs", "list").ok()).contains("signal \"approval\"");

    run("signal", id, "approval", "true").ok();
    run("signal", id, "approval", "false").failed(Exit.REFUSED);
    run("signal", "999999", "approval", "true").failed(Exit.NOT_FOUND);

    db.start(db.catbird().runtime().handle(review, job -> received.complete(job.signal(approval))));
    assertThat(received).succeedsWithin(Wait.LIMIT).isEqualTo(true);
  }

  @Test
  void schedulesAreListedAndChanged() throws IOException {
    db.catbird()
        .saveSchedule(
            Schedule.cron("nightly", "30 2 * * *", ZoneId.of("UTC"), SEND.job(Json.of("1"))));

    run("schedules", "pause", "nightly").ok();
    assertThat(run("schedules").ok()).containsPattern("nightly +30 2 \\* \\* \\* UTC +send .* yes");
    run("schedules", "resume", "nightly").ok();
    assertThat(run("schedules", "--json").json().at("/0/paused").asText()).isEqualTo("false");
    long id = run("schedules", "run", "nightly", "--json").json().get("id").asLong();
    assertThat(status(id).type()).isEqualTo("send");

    run("schedules", "delete", "nightly").failed(Exit.REFUSED);
    run("schedules", "delete", "nightly", "--yes").ok();
    run("schedules", "delete", "nightly", "--yes").failed(Exit.NOT_FOUND);
  }
}
