package dev.catbird.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import dev.catbird.CatbirdRuntime;
import dev.catbird.codec.Json;
import dev.catbird.codec.TypeRef;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class LoggingTest extends FeatureTest {
  private static final String SECRET = "hunter2";

  @Test
  void anOutageFillsTheLogOnlySoFar() {
    JobType<Void> doomed = Queue.named("doomed").jobType("doomed").withMaxAttempts(1);
    catbird().enqueueAll(Collections.nCopies(200, doomed.job()));

    CatbirdRuntime runtime =
        db.start(
            catbird()
                .runtime()
                .handle(
                    doomed,
                    job -> {
                      throw new IllegalStateException("down");
                    }));
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_job_errors") == 200);
    runtime.close();

    assertThat(db.logs().warnings()).hasSize(50).last().asString().contains("go to DEBUG");
  }

  @Test
  void theMdcNamesTheJobAndKeepsNothingOfTheLastHandler() {
    List<Map<String, String>> contexts = new CopyOnWriteArrayList<>();
    db.start(
        catbird()
            .runtime()
            .queue(QUEUE.withConcurrency(1))
            .handle(
                TEXT.withMaxAttempts(2),
                job -> {
                  contexts.add(MDC.getCopyOfContextMap());
                  MDC.put("tenant", "left behind");
                  alwaysFail(job);
                }));
    long id = enqueue("x");
    awaitEnd(id);
    assertThat(contexts).containsExactly(context(id, 1), context(id, 2));
  }

  @Test
  void aRetryIsAWarningAndAFailureAnErrorEachWithItsJobAndCause() {
    CatbirdRuntime runtime = start(TEXT.withMaxAttempts(2), FeatureTest::alwaysFail);
    long id = enqueue("x");
    awaitEnd(id);
    runtime.close();

    assertThat(db.logs().events())
        .filteredOn(event -> event.getLoggerName().equals("dev.catbird.jobs"))
        .extracting(
            ILoggingEvent::getLevel,
            ILoggingEvent::getMDCPropertyMap,
            event -> event.getThrowableProxy().getMessage())
        .containsExactly(
            tuple(Level.WARN, context(id, 1), "attempt 1 broke"),
            tuple(Level.ERROR, context(id, 2), "attempt 2 broke"));
  }

  @Test
  void aMigrationLogsOneLineAndAJobThatCompletesNothing() {
    CatbirdRuntime runtime = start(TEXT, job -> {});
    awaitEnd(enqueue("x"));
    runtime.close();
    assertThat(db.logs().events()).singleElement().asString().contains("Migrating schema");
  }

  @Test
  void aFailingJobsPayloadHeadersAndKeyStayOutOfTheLog() {
    start(TEXT.withMaxAttempts(2), FeatureTest::alwaysFail);
    catbird().enqueue(TEXT.job(SECRET).withHeader("token", SECRET).withDeduplicationKey(SECRET));
    assertFailureLoggedWithoutTheSecret();
  }

  @Test
  void aPayloadThatDoesNotDecodeStaysOutOfTheLog() {
    JobType<Map<String, Integer>> counts =
        QUEUE.jobType("counts", new TypeRef<Map<String, Integer>>() {});
    start(counts, job -> {});
    Json json = Json.of("{\"%s\": \"%s\"}".formatted(SECRET, SECRET));
    catbird().enqueue(catbird().jobType("counts"), json);
    assertFailureLoggedWithoutTheSecret();
  }

  @Test
  void aRowThatTheServerQuotesInAnErrorStaysOutOfTheLog() {
    String insert = createNotes();
    db.execute(insert, SECRET);
    db.start(
        catbird()
            .runtime()
            .handleInTransaction(
                TEXT.withMaxAttempts(1), (job, tx) -> Sql.execute(tx, insert, job.payload())));
    enqueue(SECRET);
    assertFailureLoggedWithoutTheSecret();
  }

  private void assertFailureLoggedWithoutTheSecret() {
    Wait.untilAsserted(
        () -> assertThat(db.logs().warnings()).anyMatch(line -> line.contains("not be tried")));
    for (ILoggingEvent event : db.logs().events()) {
      assertThat(
              event.getFormattedMessage()
                  + event.getMDCPropertyMap()
                  + ThrowableProxyUtil.asString(event.getThrowableProxy()))
          .doesNotContain(SECRET);
    }
  }

  private static Map<String, String> context(long id, int attempt) {
    return Map.of(
        "catbird.job.id",
        Long.toString(id),
        "catbird.job.type",
        "text",
        "catbird.job.attempt",
        Integer.toString(attempt),
        "catbird.queue",
        "main");
  }
}
