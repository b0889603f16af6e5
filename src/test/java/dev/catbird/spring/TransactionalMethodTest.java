package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** A {@code @Transactional} method's writes commit with its completion, or not at all. */
class TransactionalMethodTest extends SpringFixture {
  static final JobType<String> ONCE = NOTE.withMaxAttempts(1);

  @BeforeEach
  void createLedger() {
    catbird();
    db.execute("CREATE TABLE ledger (entry text, tx xid8 DEFAULT pg_current_xact_id())");
  }

  static class Writer {
    @Autowired JdbcTemplate jdbc;
    @Autowired Catbird catbird;

    void write(String entry) {
      jdbc.update("INSERT INTO ledger VALUES (?)", entry);
    }
  }

  static class Booking extends Writer {
    @HandleJob(value = "note", declaredIn = Types.class)
    @Transactional
    void book(Job<String> job) throws IOException {
      write(job.payload());
      switch (job.payload()) {
        case "checked exception" -> throw new IOException("refused");
        case "ended" -> job.endWith(new IOException("refused"));
        case "rollback only" ->
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        case "completes itself" -> catbird.complete(job);
        case "hangs" -> jdbc.execute("SELECT pg_sleep(600)");
        default -> catbird.publish("booked", job.payload());
      }
    }
  }

  static class Types {
    static final JobType<String> TYPE = ONCE.withTimeout(Duration.ofSeconds(2));
  }

  @Test
  void writesCommitInTheTransactionOfTheCompletionOrNotAtAll() {
    application()
        .withBean(Booking.class)
        .run(
            context -> {
              long hanging = catbird().enqueue(ONCE, "hangs").id();
              for (String entry : List.of("checked exception", "ended", "rollback only")) {
                assertThat(run(entry).state()).as(entry).isEqualTo(JobState.FAILED);
              }
              for (String entry : List.of("booked", "completes itself")) {
                assertThat(run(entry).state()).as(entry).isEqualTo(JobState.COMPLETED);
              }
              assertThat(ledger()).containsExactly("booked", "completes itself");
              assertThat(
                      db.queryLong(
                          "SELECT count(*) FROM ledger l JOIN cb_job_results r ON r.xmin = l.tx::xid"))
                  .isEqualTo(2);
              assertThat(catbird().readAfter(0, 10, "booked").messages()).hasSize(1);

              assertThat(awaitJob(hanging).state()).isEqualTo(JobState.FAILED);
              // This would wait for the transaction of the handler that hangs, were that left open.
              db.execute("TRUNCATE ledger");
            });
  }

  static class Batches extends Writer {
    static final JobType<String> TYPE = ONCE;

    @HandleJob
    @Transactional
    void book(List<Job<String>> jobs) {
      for (Job<String> job : jobs) {
        if (job.payload().equals("bad")) {
          job.endWith(new IOException("refused"));
        } else {
          write(job.payload());
        }
      }
    }
  }

  @Test
  void batchCompletesTheJobsThatItDidNotEnd() {
    List<Long> ids =
        List.of("a", "bad", "b").stream()
            .map(entry -> catbird().enqueue(ONCE, entry).id())
            .toList();
    application()
        .withBean(Batches.class)
        .run(
            context ->
                assertThat(ids)
                    .map(id -> awaitJob(id).state())
                    .containsExactly(JobState.COMPLETED, JobState.FAILED, JobState.COMPLETED));
    assertThat(ledger()).containsExactly("a", "b");
  }

  static class Projections extends Writer {
    static final Subscription ORDERED = subscription("ordered");
    static final Subscription KEYED = subscription("keyed");
    private final AtomicBoolean orderedFailed = new AtomicBoolean();
    private final AtomicBoolean keyedFailed = new AtomicBoolean();

    @ConsumeMessages("ordered")
    @Transactional
    void ordered(List<Message> messages) throws IOException {
      messages.forEach(message -> write("ordered " + message.payload(String.class)));
      failOnce(orderedFailed);
    }

    @ConsumeMessages(value = "keyed", byKey = true)
    @Transactional
    void keyed(Message message) throws IOException {
      write("keyed " + message.payload(String.class));
      failOnce(keyedFailed);
    }

    private static Subscription subscription(String name) {
      return Subscription.fromOldest(name, "paid")
          .withBackoff(Duration.ofMillis(1), Duration.ofMillis(1));
    }

    private static void failOnce(AtomicBoolean failed) throws IOException {
      if (!failed.getAndSet(true)) {
        throw new IOException("refused");
      }
    }
  }

  @Test
  void consumersWriteEachMessageOnce() {
    catbird().publish("paid", "a");
    catbird().publish("paid", "b");
    application()
        .withBean(Projections.class)
        .run(
            context -> {
              Wait.until(() -> ledger().size() >= 4);
              assertThat(
                      db.queryLong(
                          "SELECT count(*) FROM ledger l JOIN cb_cursors c ON c.xmin = l.tx::xid"))
                  .isPositive();
            });
    assertThat(ledger()).containsExactly("keyed a", "keyed b", "ordered a", "ordered b");
  }

  @Test
  void transactionThatCannotBeginUsesNoAttempt() {
    DataSource dataSource = pool(true);
    AtomicInteger begun = new AtomicInteger();
    PlatformTransactionManager exhaustedOnce =
        new DataSourceTransactionManager(dataSource) {
          @Override
          protected void doBegin(Object transaction, TransactionDefinition definition) {
            if (begun.incrementAndGet() == 1) {
              throw new CannotCreateTransactionException("The pool is exhausted.");
            }
            super.doBegin(transaction, definition);
          }
        };
    withoutDataSource()
        .withBean(DataSource.class, () -> dataSource)
        .withBean(PlatformTransactionManager.class, () -> exhaustedOnce)
        .withBean(Booking.class)
        .run(context -> assertThat(run("booked").state()).isEqualTo(JobState.COMPLETED));
    assertThat(begun).hasValue(2);
  }

  static class Elsewhere {
    static final JobType<String> TYPE = ONCE;

    @HandleJob
    @Transactional("other")
    void book(String entry) {}
  }

  @Test
  void handlerOnAnotherDataSourceRunsWithAWarning() {
    application()
        .withBean(
            "other",
            PlatformTransactionManager.class,
            () -> new DataSourceTransactionManager(pool(true)))
        .withBean(Elsewhere.class)
        .run(context -> assertThat(run("booked").state()).isEqualTo(JobState.COMPLETED));
    assertThat(db.logs().warnings()).singleElement().asString().contains("Elsewhere.book", "twice");
  }

  private JobStatus run(String entry) {
    return awaitJob(catbird().enqueue(ONCE, entry).id());
  }

  private List<String> ledger() {
    return db.query(String.class, "SELECT entry FROM ledger ORDER BY entry");
  }
}
