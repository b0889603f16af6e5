package dev.catbird.operations;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Count;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Jobs;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.PullFixture;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Lists, pages and counts of random filters, against a filter and a sort over every status. */
class ListModelTest extends PullFixture {
  private static final List<JobType<String>> TYPES =
      List.of(TEXT, OTHER, Queue.named("side").jobType("third", String.class));
  private static final Comparator<JobStatus> ORDER =
      Comparator.comparing(ListModelTest::time).thenComparing(JobStatus::id);

  private final Random random = new Random(Long.getLong("jqwik.seed", 1));
  private final Map<Long, String> deduplicationKeys = new HashMap<>();

  private record Query(JobFilter filter, Predicate<JobStatus> matches) {}

  @Test
  void listsAndCountsAgreeWithTheModel() {
    for (int round = 0; round < 3; round++) {
      TYPES.forEach(this::addJobs);
      db.advanceClock(ofMinutes(2));
      TYPES.forEach(this::settleSome);
    }
    List<JobStatus> jobs =
        db.query(Long.class, "SELECT id FROM cb_job_overview ORDER BY id").stream()
            .map(this::status)
            .toList();
    assertThat(jobs).extracting(JobStatus::state).contains(JobState.values());

    for (int i = 0; i < 80; i++) {
      Query query = randomQuery(jobs);
      boolean back = random.nextBoolean();
      List<Long> expected =
          jobs.stream()
              .filter(query.matches())
              .sorted(back ? ORDER.reversed() : ORDER)
              .map(JobStatus::id)
              .toList();
      Jobs found = catbird().jobs(back ? query.filter().withNewestFirst() : query.filter());

      assertThat(pages(found, 1 + random.nextInt(20))).as("query %d", i).isEqualTo(expected);
      assertThat(found.count()).as("query %d", i).isEqualTo(new Count(expected.size(), true));
    }
  }

  @Test
  void aPageKeyOutlivesItsJob() {
    enqueueMany(TEXT, 4);
    List<Long> ids = pages(all(), 10);
    String next = all().list(2).next().orElseThrow();
    only(ids.get(1)).purge();
    assertThat(all().list(2, next).jobs()).extracting(JobStatus::id).isEqualTo(ids.subList(2, 4));
  }

  @Test
  void aBadLimitOrPageKeyIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> all().list(0))
        .withMessageContaining("from 1 to 1000");
    assertThatIllegalArgumentException().isThrownBy(() -> all().list(1001));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> all().list(1, "page two"))
        .withMessageContaining("next()");
  }

  private void addJobs(JobType<String> type) {
    List<NewJob<String>> batch = Stream.generate(() -> randomJob(type)).limit(12).toList();
    var enqueued = catbird().enqueueAll(batch);
    for (int i = 0; i < batch.size(); i++) {
      deduplicationKeys.put(enqueued.get(i).id(), batch.get(i).deduplicationKey().orElse(""));
    }
  }

  private NewJob<String> randomJob(JobType<String> type) {
    NewJob<String> job = type.job("x").withPriority(random.nextInt(3) - 1);
    return switch (random.nextInt(8)) {
      case 0 -> job.withDelay(ofDays(1));
      case 1 -> job.withTimeToLive(ofMinutes(1));
      case 2 -> job.withOrderingKey(key());
      case 3 -> job.withConcurrencyKey(key());
      case 4 -> job.withDeduplicationKey(key());
      default -> job;
    };
  }

  private void settleSome(JobType<String> type) {
    for (Job<String> job : claim(type, 6)) {
      switch (random.nextInt(5)) {
        case 0 -> job.endWith(new PermanentFailureException("no"));
        case 1 -> job.endWith(job.discard());
        case 2 -> job.enqueue(TEXT, "child");
        default -> job.reportProgress(0.5, "");
      }
      if (random.nextInt(5) > 0) {
        catbird().pull(type).complete(job);
      }
    }
  }

  private Query randomQuery(List<JobStatus> jobs) {
    JobStatus like = pick(jobs);
    JobState state = pick(List.of(JobState.values()));
    Instant time = time(pick(jobs));
    String key = key();
    Query query = new Query(JobFilter.all(), job -> true);
    for (int i = random.nextInt(4); i > 0; i--) {
      JobFilter filter = query.filter();
      Query more =
          switch (random.nextInt(9)) {
            case 0 ->
                new Query(filter.withQueue(like.queue()), job -> job.queue().equals(like.queue()));
            case 1 ->
                new Query(filter.withType(like.type()), job -> job.type().equals(like.type()));
            case 2 -> new Query(filter.withKey(key), job -> hasKey(job, key));
            case 3 -> new Query(filter.withId(like.id()), job -> job.id() == like.id());
            case 4 ->
                new Query(
                    filter.withWorkflow(like.workflowId()),
                    job -> job.workflowId() == like.workflowId());
            case 5 -> new Query(filter.withTimeFrom(time), job -> !time(job).isBefore(time));
            case 6 -> new Query(filter.withTimeBefore(time), job -> time(job).isBefore(time));
            default ->
                new Query(
                    filter.withState(state, like.state()),
                    job -> job.state() == state || job.state() == like.state());
          };
      query = new Query(more.filter(), query.matches().and(more.matches()));
    }
    return query;
  }

  private boolean hasKey(JobStatus job, String key) {
    return key.equals(
        job.orderingKey().or(job::concurrencyKey).orElse(deduplicationKeys.get(job.id())));
  }

  private String key() {
    return "k" + random.nextInt(2);
  }

  private <T> T pick(List<T> from) {
    return from.get(random.nextInt(from.size()));
  }

  private static Instant time(JobStatus job) {
    return job.endedAt().orElse(job.dueAt());
  }

  private static List<Long> pages(Jobs jobs, int size) {
    JobPage page = jobs.list(size);
    List<JobStatus> found = new ArrayList<>(page.jobs());
    while (page.next().isPresent()) {
      assertThat(page.jobs()).hasSize(size);
      page = jobs.list(size, page.next().get());
      assertThat(page.jobs()).isNotEmpty();
      found.addAll(page.jobs());
    }
    return found.stream().map(JobStatus::id).toList();
  }
}
