package dev.catbird.features;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.codec.TypeRef;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DeclarationTest {
  private static final Queue QUEUE = Queue.named("mail");
  private static final JobType<String> TYPE = QUEUE.jobType("send", String.class);
  private static final NewJob<String> JOB = TYPE.job("confidential");
  private static final Duration NEGATIVE = ofSeconds(-1);

  @Test
  void defaultsAreTheDocumentedOnes() {
    assertThat(QUEUE.concurrency()).isEqualTo(10);
    assertThat(QUEUE.claimDuration()).isEqualTo(ofSeconds(30));
    assertThat(QUEUE.retention()).isEqualTo(ofDays(7));
    assertThat(QUEUE.failedRetention()).isEmpty();
    assertThat(TYPE.maxAttempts()).isEqualTo(20);
    assertThat(TYPE.timeout()).isEqualTo(ofHours(1));
    assertThat(TYPE.backoff()).isEqualTo(Backoff.exponential(ofSeconds(1), ofHours(6)));
    assertThat(JOB.priority()).isZero();
  }

  @Test
  void eachSettingMakesADifferentDeclarationAndLeavesTheOriginal() {
    assertThat(
            List.of(
                QUEUE,
                QUEUE.withConcurrency(1),
                QUEUE.withClaimDuration(ofSeconds(1)),
                QUEUE.withRetention(ofSeconds(1)),
                QUEUE.withFailedRetention(ofSeconds(1)),
                TYPE,
                TYPE.withMaxAttempts(1),
                TYPE.withBackoff(Backoff.fixed(ofSeconds(1))),
                TYPE.withTimeout(ofSeconds(1)),
                QUEUE.jobType("send", Long.class),
                Queue.named("other").jobType("send", String.class)))
        .doesNotHaveDuplicates();
  }

  @Test
  void aFilterNamesItsConditionsButNotItsKey() {
    assertThat(
            JobFilter.all()
                .withState(JobState.FAILED, JobState.READY)
                .withQueue("mail")
                .withKey("confidential")
                .withWorkflow(7))
        .hasToString("Jobs, in [READY, FAILED], on queue \"mail\", with a key, of workflow 7");
  }

  @Test
  void declarationsWithTheSameSettingsAreEqual() {
    Supplier<JobType<List<String>>> declare =
        () ->
            Queue.named("mail")
                .withConcurrency(3)
                .jobType("send", new TypeRef<List<String>>() {})
                .withBackoff(Backoff.fixed(ofSeconds(1)));
    assertThat(declare.get()).isEqualTo(declare.get()).hasSameHashCodeAs(declare.get());
  }

  @Test
  void aJobKeepsEachOptionAsOthersAreAdded() {
    NewJob<String> job =
        JOB.withPriority(3)
            .withHeaders(Map.of("a", "1", "b", "1"))
            .withDeduplicationKey("key")
            .withDelay(ofSeconds(5))
            .withHeader("b", "2");
    assertThat(job.priority()).isEqualTo(3);
    assertThat(job.deduplicationKey()).contains("key");
    assertThat(job.delay()).isEqualTo(ofSeconds(5));
    assertThat(job.headers()).isEqualTo(Map.of("a", "1", "b", "2"));
    assertThat(TYPE.job("fresh").headers()).isEmpty();
  }

  @Test
  void aDelayAndATimeReplaceEachOther() {
    assertThat(JOB.withDelay(ofSeconds(5)).withDueAt(Instant.EPOCH).delay()).isZero();
    assertThat(JOB.withDueAt(Instant.EPOCH).withDelay(ofSeconds(5)).dueAt()).isEmpty();
  }

  @Test
  void aJobDoesNotPrintItsPayload() {
    assertThat(JOB.toString()).contains("send").doesNotContain("confidential");
  }

  static Stream<Arguments> badArguments() {
    return Stream.of(
        bad("queue's name is empty", () -> Queue.named("")),
        bad("queue's name is blank", () -> Queue.named("  ")),
        bad("256 bytes and the limit is 255", () -> Queue.named("é".repeat(128))),
        bad("control character at index 1", () -> Queue.named("a\nb")),
        bad("job type's name is empty", () -> QUEUE.jobType("")),
        bad("concurrency is 0", () -> QUEUE.withConcurrency(0)),
        bad("concurrency is 100001", () -> QUEUE.withConcurrency(100_001)),
        bad("at least 100 ms", () -> QUEUE.withClaimDuration(ofMillis(99))),
        bad("retention is negative", () -> QUEUE.withRetention(NEGATIVE)),
        bad("failed jobs is negative", () -> QUEUE.withFailedRetention(NEGATIVE)),
        bad("\"send\": the number of attempts is 0", () -> TYPE.withMaxAttempts(0)),
        bad("timeout is PT0S", () -> TYPE.withTimeout(Duration.ZERO)),
        bad("backoff's delay is negative", () -> Backoff.fixed(NEGATIVE)),
        bad("first delay is PT0S", () -> Backoff.exponential(Duration.ZERO, ofHours(1))),
        bad("longest delay is PT1S", () -> Backoff.exponential(ofHours(1), ofSeconds(1))),
        bad("delay is negative", () -> JOB.withDelay(NEGATIVE)),
        bad("limit is 100 years", () -> JOB.withDelay(ofSeconds(Long.MAX_VALUE))),
        bad("1970 to 9999", () -> JOB.withDueAt(Instant.MAX)),
        bad("1970 to 9999", () -> JOB.withDueAt(Instant.EPOCH.minusNanos(1))),
        bad("key is empty", () -> JOB.withDeduplicationKey("")),
        bad("1025 bytes", () -> JOB.withDeduplicationKey("k".repeat(1025))),
        bad("holds a NUL", () -> JOB.withDeduplicationKey("a\0b")),
        bad("half a surrogate pair", () -> JOB.withDeduplicationKey("\ud83d")),
        bad("header's name is empty", () -> JOB.withHeader("", "v")),
        bad("headers are 16385 bytes", () -> JOB.withHeader("h", "v".repeat(16_384))),
        bad("schema's name is empty", () -> builder().withSchema("")),
        bad("64 bytes and the limit is 63", () -> builder().withSchema("s".repeat(64))),
        bad("\"a$b\"", () -> builder().withSchema("a$b")),
        bad("\"pg_jobs\"", () -> builder().withSchema("pg_jobs")),
        bad("payload limit is 0", () -> builder().withMaxPayloadSize(0)),
        bad("grace period is negative", () -> runtime().withShutdownGrace(NEGATIVE)),
        bad("timeout is negative", () -> builder().build().awaitJob(1, NEGATIVE)),
        bad("must spell out its type", DeclarationTest::variable),
        bad("must spell out its type", DeclarationTest::listOfVariable),
        bad("has two handlers", () -> runtime().handle(TYPE, job -> {}).handle(TYPE, job -> {})),
        bad(
            "has two handlers",
            () ->
                runtime()
                    .handle(TYPE, job -> {})
                    .handleInTransaction(Queue.named("other").jobType("send"), (job, tx) -> {})),
        bad(
            "Job type \"send\" is declared twice",
            () ->
                runtime().handle(TYPE, job -> {}).onFailure(TYPE.withMaxAttempts(1), (j, e) -> {})),
        bad(
            "Queue \"mail\" is declared twice",
            () -> runtime().queue(QUEUE).queue(QUEUE.withConcurrency(1))),
        bad(
            "Queue \"mail\" is declared twice",
            () ->
                runtime()
                    .handle(TYPE, job -> {})
                    .handle(QUEUE.withConcurrency(1).jobType("other"), job -> {})
                    .start()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badArguments")
  void aBadArgumentIsNamed(String message, ThrowingCallable call) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message);
  }

  static Stream<Arguments> nulls() {
    return Stream.of(
        bad("The data source is null", () -> Catbird.create(null)),
        bad("The codec is null", () -> builder().withCodec(null)),
        bad("The connection is null", () -> builder().build().on(null)),
        bad("queue's name is null", () -> Queue.named(null)),
        bad("payload type is null", () -> QUEUE.jobType("t", (Class<?>) null)),
        bad("backoff is null", () -> TYPE.withBackoff(null)),
        bad("\"send\": the payload is null", () -> TYPE.job(null)),
        bad("Header \"h\" is null", () -> JOB.withHeader("h", null)),
        bad("A job is null", () -> builder().build().enqueueAll(Arrays.asList(JOB, null))),
        bad("The handler is null", () -> runtime().handle(TYPE, null)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("nulls")
  void aNullIsNamed(String message, ThrowingCallable call) {
    assertThatNullPointerException().isThrownBy(call).withMessageContaining(message);
  }

  @Test
  void aTypeWithAPayloadMakesNoJobWithoutOne() {
    assertThatIllegalStateException().isThrownBy(TYPE::job).withMessageContaining("job(payload)");
  }

  @Test
  void aFailureHookNeedsAHandler() {
    assertThatIllegalStateException()
        .isThrownBy(() -> runtime().onFailure(TYPE, (job, error) -> {}).start())
        .withMessageContaining("no handler");
  }

  private static Arguments bad(String message, ThrowingCallable call) {
    return Arguments.of(message, call);
  }

  private static <T> TypeRef<T> variable() {
    return new TypeRef<T>() {};
  }

  private static <T> TypeRef<List<T>> listOfVariable() {
    return new TypeRef<List<T>>() {};
  }

  /** On a closed pool, so that a check which came after any I/O would throw something else. */
  private static Catbird.Builder builder() {
    HikariDataSource closed = new HikariDataSource();
    closed.close();
    return Catbird.builder(closed);
  }

  private static RuntimeBuilder runtime() {
    return builder().build().runtime();
  }
}
