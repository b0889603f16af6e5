package dev.catbird.schedules;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Schedule;
import dev.catbird.job.Schedule.Missed;
import dev.catbird.job.Schedule.Overlap;
import dev.catbird.job.Signal;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TickTest extends ScheduleFixture {
  @Test
  void severalProcessesMakeOneJobForEachTick() {
    Duration interval = ofMillis(20);
    Schedule quick =
        Schedule.every("quick", interval, REPORT.job("quick")).withMissed(Missed.RUN_ALL);
    for (int i = 0; i < 3; i++) {
      start(quick);
    }
    long before = rows("cb_messages");
    Wait.until(() -> rows("cb_messages") > before + 30);
    catbird().pauseSchedule("quick");

    List<Instant> ticks = ticks("quick");
    assertThat(ticks)
        .isEqualTo(
            Stream.iterate(ticks.get(0), tick -> tick.plus(interval))
                .limit(rows("cb_messages"))
                .toList());
  }

  @Test
  void theJobHasItsOptionsAndSeesItsTickInEveryAttempt() {
    List<Object> seen = new CopyOnWriteArrayList<>();
    NewJob<String> job =
        REPORT.job("naïve").withHeader("tenant", "north").withPriority(3).withOrderingKey("k");
    catbird().saveSchedule(Schedule.cron("report", "30 6 * * *", ZoneId.of("Asia/Kolkata"), job));
    moveTo(hour(1).plus(ofMinutes(5)));
    db.start(
        catbird()
            .runtime()
            .handle(
                REPORT,
                run -> {
                  seen.add(
                      List.of(
                          run.payload(), run.headers().get("tenant"), run.tick().orElseThrow()));
                  if (run.attempt() == 1) {
                    throw new IOException("broke");
                  }
                }));
    awaitNextAt("report", hour(25));

    JobStatus ended = awaitJob(stored("report").lastJob().orElseThrow());
    assertThat(seen).hasSize(2).containsOnly(List.of("naïve", "north", hour(1)));
    assertThat(ended.priority()).isEqualTo(3);
    assertThat(ended.orderingKey()).contains("k");
  }

  @Test
  void aRuntimeWithNoHandlerTicksForAJobWithNoPayload() {
    JobType<Void> sweep = QUEUE.jobType("sweep");
    db.start(otherProcess().runtime().schedule(Schedule.every("sweep", ofMillis(50), sweep.job())));
    db.start(catbird().runtime().handle(sweep, job -> {}));

    Wait.until(() -> stored("sweep").lastJob().isPresent());
    assertThat(awaitJob(stored("sweep").lastJob().orElseThrow()).state())
        .isEqualTo(JobState.COMPLETED);
  }

  @Test
  void afterAnOutageEachPolicyHasItsRuns() {
    Schedule[] declared = {
      HOURLY, hourly("all").withMissed(Missed.RUN_ALL), hourly("none").withMissed(Missed.SKIP)
    };
    start(declared).close();
    moveTo(hour(150).plusSeconds(11));
    start(declared);
    Stream.of(declared).forEach(schedule -> awaitNextAt(schedule.name(), hour(151)));

    assertThat(ticks("hourly")).containsExactly(hour(150));
    assertThat(ticks("all")).isEqualTo(IntStream.rangeClosed(1, 150).mapToObj(this::hour).toList());
    assertThat(ticks("none")).isEmpty();
  }

  @Test
  void aScheduleThatSkipsMissedTicksRunsAPunctualOneButNotALateOne() {
    start(HOURLY.withMissed(Missed.SKIP));
    moveTo(hour(1));
    awaitNextAt("hourly", hour(2));
    moveTo(hour(2).plusSeconds(11));
    awaitNextAt("hourly", hour(3));

    assertThat(ticks("hourly")).containsExactly(hour(1));
  }

  @Test
  void aScheduleThatSkipsMissedTicksRunsEachThatIsOnlyJustLate() {
    Schedule skipping =
        Schedule.every("often", Duration.ofSeconds(3), REPORT.job("often")).withMissed(Missed.SKIP);
    start(skipping).close();
    Instant first = stored("often").nextAt();
    moveTo(first.plusSeconds(60));

    CatbirdRuntime runtime = start(skipping);
    Wait.until(() -> stored("often").nextAt().isAfter(first.plusSeconds(60)));
    runtime.close();
    start();

    assertThat(ticks("often"))
        .contains(first.plusSeconds(57), first.plusSeconds(60))
        .doesNotContain(first.plusSeconds(48));
  }

  @Test
  void aRuntimeThatStartsJustAfterATickDoesNotSkipIt() {
    Schedule skipping = HOURLY.withMissed(Missed.SKIP);
    start(skipping).close();
    moveTo(hour(1).plusMillis(1));
    start(skipping);
    awaitNextAt("hourly", hour(2));

    assertThat(ticks("hourly")).containsExactly(hour(1));
  }

  @Test
  void restartsMoreFrequentThanTheIntervalDoNotPutTheTickOff() {
    for (int i = 0; i < 3; i++) {
      start(HOURLY).close();
      db.advanceClock(ofMinutes(20));
    }
    start(HOURLY);

    awaitNextAt("hourly", hour(2));
    assertThat(ticks("hourly")).containsExactly(hour(1));
  }

  @Test
  void aRunThatIsStillGoingSkipsATickOnlyIfTheScheduleSaysSo() {
    Signal<String> go = Signal.named("go", String.class);
    JobType<String> child = QUEUE.jobType("child", String.class).withSignal(go);
    RuntimeBuilder runtime =
        catbird().runtime().handle(REPORT, job -> job.enqueue(child, "")).handle(child, job -> {});
    catbird().saveSchedule(HOURLY);
    catbird().saveSchedule(hourly("skips").withOverlap(Overlap.SKIP));
    tickAt(1, runtime);
    long allowed = lastJob("hourly");
    long first = lastJob("skips");

    tickAt(2, runtime);
    assertThat(lastJob("hourly")).isGreaterThan(allowed);
    assertThat(lastJob("skips")).isEqualTo(first);

    catbird().cancelWorkflow(first);
    tickAt(3, runtime);
    assertThat(status(lastJob("skips")).dueAt()).isEqualTo(hour(3));
  }

  @Test
  void anUnreadableScheduleHoldsUpNeitherTicksNorTheList() {
    tickPastAnUnreadableSchedule();

    assertThat(db.logs().warnings()).anyMatch(line -> line.contains("schedule foreign"));
    assertThat(stored("hourly").nextAt()).isEqualTo(hour(2));
  }

  @Test
  void anUnreadableScheduleKeepsItsTickForARuntimeThatCanReadIt() {
    tickPastAnUnreadableSchedule();
    db.execute("UPDATE cb_schedules SET zone = 'UTC' WHERE name = 'foreign'");
    db.advanceClock(ofMinutes(5));
    start();

    awaitNextAt("foreign", hour(2));
    assertThat(ticks("foreign")).containsExactly(hour(1));
  }

  /** As if a process with newer time zone data had saved it. */
  private void tickPastAnUnreadableSchedule() {
    catbird().saveSchedule(Schedule.cron("foreign", "@hourly", UTC, REPORT.job("foreign")));
    db.execute("UPDATE cb_schedules SET zone = 'Atlantis/Capital'");
    catbird().saveSchedule(HOURLY);
    moveTo(hour(1));
    CatbirdRuntime runtime = start();
    Wait.until(() -> ticks("hourly").size() == 1);
    runtime.close();
  }

  /** Returns once the last tick's first job has completed, and only its child is left. */
  private void tickAt(int number, RuntimeBuilder builder) {
    moveTo(hour(number));
    CatbirdRuntime runtime = db.start(builder);
    awaitNextAt("hourly", hour(number + 1));
    awaitNextAt("skips", hour(number + 1));
    awaitJob(lastJob("skips"));
    runtime.close();
  }

  private long lastJob(String name) {
    return stored(name).lastJob().orElseThrow();
  }
}
