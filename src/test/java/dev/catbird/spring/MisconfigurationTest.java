package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Subscription;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** A mistake stops start-up, with a message that says what to change. */
class MisconfigurationTest extends SpringFixture {
  @Test
  void noDataSource() {
    assertRefused(withoutDataSource(), "needs a DataSource bean", "spring.datasource.url");
    assertRefused(
        new ApplicationContextRunner()
            .withUserConfiguration(CatbirdAutoConfiguration.class)
            .withClassLoader(new FilteredClassLoader("org.springframework.jdbc")),
        "Add spring-boot-starter-jdbc");
  }

  @Test
  void severalDataSourcesUntilOneIsNamedOrPrimary() {
    assertRefused(withH2(false), "[dataSource, h2]", "Set catbird.data-source");
    assertRefused(
        withH2(false).withPropertyValues("catbird.data-source=nope"),
        "\"nope\"",
        "[dataSource, h2]");
    assertRefused(withH2(true), "needs PostgreSQL", "leads to H2", "jdbc:postgresql:");
    withH2(true)
        .withPropertyValues("catbird.data-source=dataSource")
        .run(context -> assertThat(context).hasSingleBean(Catbird.class));
  }

  private ApplicationContextRunner withH2(boolean primary) {
    return application()
        .withBean(
            "h2",
            DataSource.class,
            () -> new DriverManagerDataSource("jdbc:h2:mem:"),
            bean -> bean.setPrimary(primary));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          catbird.shema=jobs                     | [catbird.shema]
          catbird.runtime.enabeld=false          | [catbird.runtime.enabeld]
          catbird.queues.mail.concurency=3       | [catbird.queues.mail.concurency]
          catbird.enabled=maybe                  | Invalid boolean value
          catbird.mapper=gson                    | gson
          catbird.runtime.shutdown-grace=soon    | is not a valid duration
          catbird.runtime.shutdown-grace=-1s     | catbird.runtime: The grace period
          catbird.runtime.direct-data-source=x   | catbird.runtime.direct-data-source is "x"
          catbird.schema=a$b                     | Correct catbird.schema
          catbird.max-payload-size=1GB           | Correct catbird.max-payload-size
          catbird.queues.mail.concurrency=0      | Correct catbird.queues.mail
          catbird.queues.mial.concurrency=3      | queues, which are [mail]
          """)
  void badProperty(String property, String phrase) {
    assertRefused(
        application().withBean(Queue.class, () -> MAIL).withPropertyValues(property), phrase);
  }

  static List<Arguments> badBeans() {
    return List.of(
        Arguments.of(TwoHandlers.class, "two handlers: MisconfigurationTest.TwoHandlers.a and"),
        Arguments.of(UnknownType.class, "needs a JobType named \"nope\""),
        Arguments.of(AmbiguousType.class, "name one in the annotation"),
        Arguments.of(WrongPayload.class, "the payload of Job type \"note\" is java.lang.String"),
        Arguments.of(TwoQueues.class, "declared twice"),
        Arguments.of(Asynchronous.class, "Make it a void method"),
        Arguments.of(NewTransaction.class, "Leave the propagation out"),
        Arguments.of(FinalInAProxy.class, "private or final"),
        Arguments.of(WrongMessages.class, "Have it take a Message"),
        Arguments.of(NoTiming.class, "either cron or every"),
        Arguments.of(BadZone.class, "BadZone.run: Unknown time-zone ID"));
  }

  @ParameterizedTest
  @MethodSource("badBeans")
  void badBeanIsRefusedEvenWhereNoRuntimeRuns(Class<?> bean, String phrase) {
    assertRefused(
        application().withBean(bean).withPropertyValues("catbird.runtime.enabled=false"), phrase);
  }

  static class Declaring {
    static final JobType<String> TYPE = NOTE;
    static final Subscription ALL = Subscription.fromOldest("all", "#");
  }

  static class TwoHandlers extends Declaring {
    @HandleJob
    void a(String note) {}

    @HandleJob("note")
    void b(String note) {}
  }

  static class UnknownType extends Declaring {
    @HandleJob("nope")
    void run() {}
  }

  static class AmbiguousType extends Declaring {
    static final JobType<String> OTHER = MAIL.jobType("other", String.class);

    @HandleJob
    void run(String note) {}
  }

  static class WrongPayload extends Declaring {
    @HandleJob("note")
    void run(Job<Integer> job) {}
  }

  static class TwoQueues extends Declaring {
    static final JobType<Long> OTHER = MAIL.withConcurrency(1).jobType("other", Long.class);

    @HandleJob
    void a(String note) {}

    @HandleJob
    void b(long number) {}
  }

  static class Asynchronous extends Declaring {
    @HandleJob
    CompletableFuture<Void> run(String note) {
      return new CompletableFuture<>();
    }
  }

  static class NewTransaction extends Declaring {
    @HandleJob
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void run(String note) {}
  }

  @Transactional
  static class FinalInAProxy extends Declaring {
    @HandleJob
    final void run(String note) {}
  }

  static class WrongMessages extends Declaring {
    @ConsumeMessages("all")
    void run(List<String> notes) {}
  }

  static class NoTiming {
    @ScheduledJob("sync")
    void run() {}
  }

  static class BadZone {
    @ScheduledJob(value = "sync", cron = "@daily", zone = "Europe/Atlantis")
    void run() {}
  }
}
