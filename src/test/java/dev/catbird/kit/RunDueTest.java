package dev.catbird.kit;

import static dev.catbird.testing.Ending.CANCELLED;
import static dev.catbird.testing.Ending.COMPLETED;
import static dev.catbird.testing.Ending.FAILED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import dev.catbird.job.Schedule;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.testing.RunReport;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class RunDueTest extends KitFixture {
  @Test
  void everyKindOfUserCodeRunsOnTheCallingThreadAndOnlyWhenAsked() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Consumer<String> note =
        what -> {
          threads.add(Thread.currentThread());
          ran.add(what);
        };
    JobType<String> doomed = WORK.jobType("doomed", String.class).withMaxAttempts(1);
    JobType<String> batch = WORK.jobType("batch", String.class);
    kit.start(
        catbird
            .runtime()
            .handle(TASK, job -> note.accept(job.payload()))
            .handleInTransaction(OTHER, (job, tx) -> catbird.on(tx).publish("a.b", "triggered"))
            .handleBatch(batch, jobs -> note.accept("batch"))
            .handle(doomed, job -> fail())
            .onFailure(doomed, (job, error) -> note.accept("hook"))
            .consume(Subscription.fromNow("plain", "a.*"), messages -> note.accept("consumer"))
            .consumeInTransaction(
                Subscription.fromNow("tx", "a.*"), (m, tx) -> note.accept("in tx"))
            .consumeByKey(Subscription.fromNow("keyed", "a.*"), message -> note.accept("by key"))
            .trigger(Subscription.fromNow("trigger", "a.*"), TASK)
            .schedule(Schedule.every("hourly", ofHours(1), TASK.job("tick"))));
    catbird.enqueueAll(List.of(OTHER.job("x"), doomed.job("x"), batch.job("x")));
    kit.clock().skip(ofHours(1));
    assertThat(ran).isEmpty();

    RunReport report = kit.runDue();

    assertThat(ran)
        .containsExactlyInAnyOrder(
            "batch", "hook", "consumer", "in tx", "by key", "triggered", "tick");
    assertThat(threads).containsExactly(Thread.currentThread());
    assertThat(report.endings(doomed)).containsExactly(FAILED);
    assertThat(kit.runDue().attempts()).isEmpty();
  }

  @Test
  void jobsRunByPriorityAndAgeButKeysKeepTheirOrder() {
    kit.start(
        catbird
            .runtime()
            .handle(TASK, job -> ran.add(job.payload()))
            .handle(OTHER, job -> ran.add(job.payload())));
    catbird.enqueue(OTHER, "oldest");
    catbird.enqueue(TASK.job("key 1").withOrderingKey("k"));
    catbird.enqueue(TASK.job("key 2").withOrderingKey("k").withPriority(9));
    catbird.enqueue(TASK.job("urgent").withPriority(5));
    catbird.enqueue(TASK, "plain");
    catbird.enqueue(OTHER, "newest");

    kit.runDue().assertNoErrors();

    assertThat(ran).containsExactly("oldest", "urgent", "key 1", "key 2", "plain", "newest");
  }

  @Test
  void aBatchTakesWhatIsDueOfItsTypeUpToItsSize() {
    JobType<String> batch = WORK.jobType("batch", String.class);
    kit.start(
        catbird
            .runtime()
            .handleBatch(batch, 3, jobs -> ran.add(jobs.stream().map(Job::payload).toList() + ""))
            .handle(TASK, job -> ran.add(job.payload())));
    catbird.enqueueAll(
        List.of(batch.job("a"), TASK.job("t"), batch.job("b"), batch.job("c"), batch.job("d")));

    kit.runDue();

    assertThat(ran).containsExactly("[a, b, c]", "t", "[d]");
  }

  @Test
  void aWorkflowJoinsAndIsCompensated() {
    Output<Integer> length = TASK.output(Integer.class);
    JobType<String> first = WORK.jobType("first", String.class);
    JobType<String> join = WORK.jobType("join", String.class).withMaxAttempts(1);
    kit.start(
        catbird
            .runtime()
            .handle(
                first,
                job -> {
                  Stream.of("a", "bb").forEach(text -> job.enqueue(TASK, text));
                  job.enqueueAfter(join, "x");
                  job.onWorkflowFailure(OTHER.job("undone"));
                })
            .handle(TASK, job -> job.setOutput(length, job.payload().length()))
            .handle(
                join,
                job -> {
                  ran.add(job.dependencyOutputs(length).toString());
                  kit.assertNotEnqueued(OTHER);
                  fail();
                })
            .handle(OTHER, job -> ran.add(job.payload())));
    long workflow = catbird.enqueue(first, "x").id();

    kit.runDue();

    assertThat(ran).containsExactly("[1, 2]", "undone");
    assertThat(catbird.workflowStatus(workflow).orElseThrow().state()).isEqualTo(JobState.FAILED);
    kit.assertEnqueued(OTHER, "undone");
  }

  @Test
  void aFailedTransactionIsRolledBackAndReported() {
    kit.start(
        catbird
            .runtime()
            .handleInTransaction(
                TASK,
                (job, tx) -> {
                  catbird.on(tx).publish("never", "x");
                  fail();
                }));
    long id = catbird.enqueue(TASK, "x").id();

    RunReport report = kit.runDue();

    kit.assertNotPublished("#");
    assertThatThrownBy(report::assertNoErrors)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("job " + id + " of type \"task\": java.io.IOException: down")
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void pausedAndUnhandledJobsStayAndProgressIsWritten() {
    kit.start(catbird.runtime().handle(TASK, job -> job.reportProgress(0.5, "half")));
    long task = catbird.enqueue(TASK, "x").id();
    long unhandled = catbird.enqueue(OTHER, "x").id();
    catbird.pause(WORK);
    assertThat(kit.advance(ofMinutes(1)).attempts()).isEmpty();

    catbird.resume(WORK);

    assertThat(kit.runDue().endings(TASK)).containsExactly(COMPLETED);
    assertThat(catbird.jobStatus(task).orElseThrow().progress())
        .contains(new Progress(0.5, "half"));
    assertThat(state(unhandled)).isEqualTo(JobState.READY);
  }

  @Test
  void twoRuntimesFeedEachOther() {
    kit.start(catbird.runtime().handle(OTHER, job -> job.endWith(job.discard())));
    kit.start(catbird.runtime().handle(TASK, job -> job.enqueue(OTHER, "x")));
    catbird.enqueue(TASK, "x");

    assertThat(kit.runDue().attempts())
        .extracting(RunReport.Attempt::ending)
        .containsExactly(COMPLETED, CANCELLED);
  }

  @Test
  void workThatFeedsItselfIsStoppedAndNamed() {
    kit.withMaxSteps(5)
        .start(
            catbird
                .runtime()
                .handle(TASK, job -> job.enqueue(TASK, "again"))
                .consume(
                    Subscription.fromNow("echo", "echo"),
                    messages -> catbird.publish(NewMessage.of("echo"))));
    long first = catbird.enqueue(TASK, "x").id();
    assertThatThrownBy(kit::runDue)
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("after 5 steps", "withMaxSteps", "\"task\": COMPLETED");

    catbird.cancelWorkflow(first);
    catbird.publish(NewMessage.of("echo"));
    assertThatThrownBy(kit::runDue).hasMessageContaining("after 5 steps");
  }

  @Test
  void anAssertionInAHandlerFailsTheTestAndLeavesTheThreadAsItWas() {
    kit.start(catbird.runtime().handle(TASK, job -> assertThat(job.payload()).isEqualTo("right")));
    catbird.enqueue(TASK, "wrong");

    try (MDC.MDCCloseable ignored = MDC.putCloseable("test", "mine")) {
      assertThatThrownBy(kit::runDue)
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("wrong");
      assertThat(MDC.get("test")).isEqualTo("mine");
    }
  }

  @Test
  void anAssertionFailsTheTestEvenIfItsJobEndsOtherwise() {
    AssertionError failed = new AssertionError();
    kit.start(
        catbird
            .runtime()
            .handle(
                TASK,
                job -> {
                  job.endWith(job.discard());
                  throw failed;
                }));
    catbird.enqueue(TASK, "x");

    assertThatThrownBy(kit::runDue).isSameAs(failed);
  }

  @Test
  void runningOutOfTurnIsRefused() {
    assertThatIllegalStateException().isThrownBy(kit::runDue).withMessageContaining("Call start");

    kit.start(catbird.runtime().handle(TASK, job -> kit.runDue()));
    catbird.enqueue(TASK, "x");
    assertThat(kit.runDue().errors()).singleElement().asString().contains("running already");
  }

  private static void fail() throws IOException {
    throw new IOException("down");
  }
}
