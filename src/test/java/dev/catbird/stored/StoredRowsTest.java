package dev.catbird.stored;

import static dev.catbird.stored.Sample.HELD;
import static dev.catbird.stored.Sample.PAUSED;
import static dev.catbird.stored.Sample.PRUNED;
import static dev.catbird.stored.Sample.TEXT;
import static dev.catbird.stored.Sample.WORK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.Catbird;
import dev.catbird.Migration;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.job.Storage;
import dev.catbird.stored.Sample.Task;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.Message;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Rows that each version of the schema has stored are opened whole by this one, and run. */
class StoredRowsTest extends DatabaseFixture {
  private final List<String> ran = new CopyOnWriteArrayList<>();
  private final List<String> consumed = new CopyOnWriteArrayList<>();

  static Stream<Arguments> versions() {
    try (Catbird offline = Catbird.create(new PGSimpleDataSource())) {
      return offline.migrations().stream()
          .flatMap(
              step ->
                  Stream.of(Storage.values())
                      .map(storage -> Arguments.of(step.version(), storage)));
    }
  }

  @ParameterizedTest
  @MethodSource("versions")
  void everyRowIsOpenedAndRunsToItsEnd(int version, Storage storage) throws Exception {
    List<Long> stored = load(version, storage);

    assertThat(jobs()).extracting(JobStatus::id).containsExactlyInAnyOrderElementsOf(stored);
    checkJobs();
    checkTheRest();
    runToTheEnd(stored);
  }

  /** Answers with the ids of the jobs, as they were before migrating. */
  private List<Long> load(int version, Storage storage) throws Exception {
    List<Migration> migrations = db.withStorage(storage).newCatbird(db.pool()).migrations();
    Path file = Recorded.file("rows-v" + version + "-" + storage + ".sql");
    if (version == migrations.size()) {
      Recorded.renew(file, () -> Sample.dump(storage));
    }
    migrations.subList(0, version).forEach(migration -> db.execute(migration.up()));
    Connection tx = db.begin();
    tx.setSchema(db.schema());
    Instant taken = Dump.load(tx, Recorded.read(file));
    tx.commit();
    List<Long> ids = db.query(Long.class, "SELECT id FROM cb_job_overview");
    db.advanceClock(Duration.between(db.now(), taken));
    return ids;
  }

  private void checkJobs() {
    assertThat(jobs())
        .as(Recorded.ADVICE)
        .allSatisfy(
            job -> assertThat(job.state()).as("%s", task(job)).isEqualTo(task(job).stored()))
        .extracting(JobStatus::state)
        .contains(JobState.values());
    assertThat(catbird().jobContent(job(TEXT).id()).orElseThrow().headers())
        .isEqualTo(Map.of("h", TEXT));
    assertThat(job("dependency").output(Sample.RESULT)).contains(TEXT);
    assertThat(job("hangs").progress().orElseThrow().note()).isEqualTo(TEXT);
    assertThat(job("retries").errors()).singleElement().asString().contains(TEXT);
    assertThat(job("ready").priority()).isEqualTo(5);
    assertThat(job("triggered").position()).hasValue(PRUNED + 2);
    assertThat(job("behind the failed one").waitsFor()).isNotEmpty();
    assertThat(catbird().workflowStatus(job("compensation").workflowId()).orElseThrow().jobs())
        .hasSize(3);
    Task again = new Task("again", JobState.READY, JobState.READY);
    assertThat(catbird().enqueue(WORK.job(again).withDeduplicationKey("once")).id())
        .isEqualTo(job(TEXT).id());
    assertThat(catbird().enqueue(HELD.job(again).withUniqueKey("only")).id())
        .isEqualTo(job("ready").id());
  }

  private void checkTheRest() {
    assertThat(catbird().queueStatus(PAUSED).isPaused()).isTrue();
    assertThat(catbird().queueStatus(PAUSED).limits()).isEqualTo(Sample.LIMITS);
    assertThat(catbird().jobType("review").signal()).isPresent();
    assertThat(catbird().schedules())
        .extracting(ScheduleStatus::name, ScheduleStatus::isPaused, s -> s.schedule().cron())
        .containsExactly(
            tuple("nightly", true, Optional.of("30 2 * * *")),
            tuple("yearly", false, Optional.empty()));
    assertThat(catbird().cursors())
        .extracting(CursorStatus::name, cursor -> cursor.position() - PRUNED)
        .containsExactly(tuple("consumer", 2L), tuple("reader", 1L), tuple("trigger", 2L));
    assertThat(catbird().oldestPosition()).isEqualTo(PRUNED + 1);
    List<Message> notes = catbird().readAfter(PRUNED, 10, "note.#").messages();
    assertThat(notes)
        .extracting(
            m -> m.position() - PRUNED,
            Message::key,
            Message::headers,
            m -> m.payload(String.class))
        .containsExactly(
            tuple(1L, Optional.of(TEXT), Map.of("h", TEXT), TEXT),
            tuple(3L, Optional.empty(), Map.of(), TEXT));
  }

  private void runToTheEnd(List<Long> stored) {
    List<String> expected =
        jobs().stream()
            .map(this::task)
            .filter(
                task -> task.stored() != JobState.COMPLETED && task.ends() == JobState.COMPLETED)
            .map(Task::name)
            .toList();
    db.advanceClock(Duration.ofHours(2));
    catbird().resume(PAUSED);
    catbird().retryJob(job("fails").id());
    catbird()
        .signal(job("parent of unsignalled").workflowId(), Sample.VERDICT, "parent of unsignalled");
    catbird().deleteSchedule("yearly");
    assertThat(catbird().runScheduleNow("nightly").id()).isNotIn(stored);
    db.start(
        catbird()
            .runtime()
            .handle(WORK, this::run)
            .handle(HELD, this::run)
            .handle(Sample.PULLED, this::run)
            .handle(Sample.REVIEW, this::review)
            .trigger(Sample.TRIGGER, WORK)
            .consume(Sample.CONSUMER, messages -> messages.forEach(m -> consumed.add(m.topic()))));

    Wait.until(() -> !consumed.isEmpty() && ran.contains("triggered later"));
    JobFilter live =
        JobFilter.all()
            .withState(JobState.WAITING, JobState.SCHEDULED, JobState.READY, JobState.RUNNING);
    Wait.untilAsserted(() -> assertThat(catbird().jobs(live).list(100).jobs()).isEmpty());

    assertThat(jobs())
        .allSatisfy(job -> assertThat(job.state()).as("%s", task(job)).isEqualTo(task(job).ends()));
    assertThat(ran)
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(expected.stream(), Stream.of("tick", "triggered later")).toList())
        .containsSubsequence("fails", "behind the failed one");
    assertThat(consumed).containsExactly("note.unpositioned");
  }

  private void run(Job<Task> job) throws Exception {
    if (job.payload().name().equals("hangs")) {
      assertThat(job.step("first", String.class, () -> "run again")).isEqualTo(TEXT);
    }
    ran.add(job.payload().name());
  }

  private void review(Job<Task> job) throws Exception {
    assertThat(job.dependencyOutput(Sample.RESULT)).isEqualTo(TEXT);
    assertThat(job.signal(Sample.VERDICT)).isEqualTo(job.payload().name());
    run(job);
  }

  private List<JobStatus> jobs() {
    return catbird().jobs(JobFilter.all()).list(1000).jobs();
  }

  private JobStatus job(String name) {
    return status(
        db.queryLong("SELECT min(id) FROM cb_job_overview WHERE payload ->> 'name' = ?", name));
  }

  private Task task(JobStatus job) {
    return catbird().jobContent(job.id()).orElseThrow().payload(Task.class);
  }
}
