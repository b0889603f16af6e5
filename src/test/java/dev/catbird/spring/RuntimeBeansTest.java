package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.codec.TypeRef;
import dev.catbird.job.Job;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.RuntimeListener;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.samples.Reminders;
import org.springframework.transaction.support.TransactionTemplate;

/** Beans become the runtime's handlers, consumers and schedules, and it lives with the context. */
class RuntimeBeansTest extends SpringFixture {
  private static final JobType<List<Integer>> DIGEST = MAIL.jobType("digest", new TypeRef<>() {});
  private static final JobType<Void> FLUSH = MAIL.jobType("flush");
  private static final JobType<String> LAMBDA =
      Queue.named("other").jobType("lambda", String.class);

  static class Work {
    static final Subscription NEWS = Subscription.fromOldest("news", "news");
    final Set<String> done = ConcurrentHashMap.newKeySet();

    @HandleJob(declaredIn = SpringFixture.class)
    void note(String text) {
      done.add(text);
    }

    @HandleJob(value = "digest", declaredIn = RuntimeBeansTest.class)
    private void digest(Job<List<Integer>> job) {
      done.add("digest " + job.payload());
    }

    @HandleJob("flush")
    void flush() {
      done.add("flushed");
    }

    @ConsumeMessages("news")
    void read(Message message) {
      done.add(message.payload(String.class));
    }

    @ScheduledJob(value = "tick", every = "${tick:50ms}", queue = "mail")
    void tick(Job<Void> job) {
      done.add("ticked: " + job.tick().isPresent());
    }

    @ScheduledJob(value = "nightly", cron = "30 2 * * *", zone = "Europe/Brussels")
    void nightly() {}

    @ScheduledJob(value = "never", cron = "-")
    void never() {}
  }

  static class Beans {
    @Bean
    @Lazy
    Work work() {
      return new Work();
    }

    @Bean
    JobType<Void> flush() {
      return FLUSH;
    }

    @Bean
    Schedule flushing() {
      return Schedule.every("flushing", Duration.ofMillis(50), FLUSH.job());
    }

    @Bean
    RuntimeCustomizer more(Work work) {
      return runtime ->
          runtime
              .handle(LAMBDA, job -> work.done.add("triggered by " + job.payload()))
              .trigger(Subscription.fromOldest("trigger", "news"), LAMBDA);
    }

    @Bean
    JobInterceptor interceptor(Work work) {
      return (job, chain) -> {
        work.done.add("intercepted");
        chain.proceed();
      };
    }

    @Bean
    RuntimeListener listener(Work work) {
      return new RuntimeListener() {
        @Override
        public void onStarted(Job<?> job) {
          work.done.add("heard");
        }
      };
    }
  }

  @Test
  void handlerIsFoundInAnyPackage() {
    long id = catbird().enqueue(Reminders.REMIND.job()).id();
    application()
        .withBean(Reminders.class)
        .run(context -> assertThat(awaitJob(id).state()).isEqualTo(JobState.COMPLETED));
  }

  @Test
  void everyKindOfBeanIsRun() {
    application()
        .withUserConfiguration(Beans.class)
        .withPropertyValues(
            "catbird.queues.mail.global-concurrency=7", "catbird.queues.mail.rate-limit.jobs=900")
        .run(
            context -> {
              Catbird catbird = context.getBean(Catbird.class);
              catbird.enqueue(NOTE, "hello");
              catbird.enqueue(DIGEST, List.of(1, 2));
              catbird.publish("news", "extra");

              Wait.untilAsserted(
                  () ->
                      assertThat(context.getBean(Work.class).done)
                          .containsExactlyInAnyOrder(
                              "hello",
                              "digest [1, 2]",
                              "flushed",
                              "extra",
                              "ticked: true",
                              "triggered by extra",
                              "intercepted",
                              "heard"));
              assertThat(catbird.schedules())
                  .map(ScheduleStatus::name)
                  .containsExactlyInAnyOrder("tick", "nightly", "flushing");
              assertThat(catbird.queueStatus(MAIL).limits())
                  .isEqualTo(
                      MAIL.withGlobalConcurrency(7)
                          .withRateLimit(900, Duration.ofSeconds(1))
                          .limits());
            });
    assertThat(db.logs().warnings()).isEmpty();
  }

  static class Slow {
    final CountDownLatch started = new CountDownLatch(1);
    volatile Catbird catbird;

    @HandleJob(declaredIn = SpringFixture.class)
    void note(String text) {
      started.countDown();
      Wait.until(() -> !catbird.runtimes().get(0).health().isRunning());
    }
  }

  @Test
  void closingTheContextLetsARunningJobFinish() {
    application()
        .withBean(Slow.class)
        .run(
            context -> {
              Slow slow = context.getBean(Slow.class);
              slow.catbird = context.getBean(Catbird.class);
              context.stop();
              assertThat(slow.catbird.runtimes()).isEmpty();
              context.start();
              long id = slow.catbird.enqueue(NOTE, "slow").id();
              slow.started.await();

              context.close();

              assertThat(status(id).state()).isEqualTo(JobState.COMPLETED);
            });
  }

  @Test
  void runtimeThatIsTurnedOffCanStillBeBuilt() {
    application()
        .withUserConfiguration(Beans.class)
        .withPropertyValues("catbird.runtime.enabled=false")
        .run(
            context -> {
              long id = context.getBean(Catbird.class).enqueue(NOTE, "hello").id();
              assertThat(context.getBean(Catbird.class).runtimes()).isEmpty();

              context.getBean(RuntimeBuilder.class).start();

              assertThat(awaitJob(id).state()).isEqualTo(JobState.COMPLETED);
            });
  }

  @Test
  void queueIsOverriddenByABeanOrACustomizer() {
    Queue limited = MAIL.withGlobalConcurrency(3);
    for (ApplicationContextRunner each :
        List.of(
            application().withBean(Queue.class, () -> limited),
            application()
                .withBean(RuntimeCustomizer.class, () -> runtime -> runtime.queue(limited)))) {
      each.withBean(Slow.class)
          .run(
              context ->
                  assertThat(context.getBean(Catbird.class).queueStatus(MAIL).limits())
                      .isEqualTo(limited.limits()));
      db.execute("DROP SCHEMA " + db.schema() + " CASCADE");
    }
  }

  @Test
  void applicationThatOnlyEnqueuesStartsNoRuntime() {
    application().run(context -> assertThat(context.getBean(Catbird.class).runtimes()).isEmpty());
  }

  @Test
  void migrationAndCatbirdItselfCanBeTurnedOff() {
    withoutDataSource()
        .withPropertyValues("catbird.enabled=false")
        .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Catbird.class));
    assertRefused(
        application().withPropertyValues("catbird.migrate=false"),
        "tables are missing",
        "catbird.migrate=true");
    catbird();
    application()
        .withPropertyValues("catbird.migrate=false")
        .run(context -> assertThat(context).hasSingleBean(Catbird.class));
  }

  @Test
  void schemaOfAnotherStorageModeIsRefused() {
    catbird();
    assertRefused(
        application().withPropertyValues("catbird.storage=unlogged"), "UNLOGGED was asked for");
  }

  static class OwnFromTheBuilder {
    @Bean
    Catbird own(Catbird.Builder builder) {
      return builder.build();
    }
  }

  @Test
  void applicationsOwnCatbirdJoinsTransactionsOrIsWarnedOf() {
    catbird();
    application()
        .withUserConfiguration(OwnFromTheBuilder.class)
        .run(
            context ->
                context
                    .getBean(TransactionTemplate.class)
                    .executeWithoutResult(
                        tx -> {
                          context.getBean(Catbird.class).enqueue(NOTE, "rolled back");
                          tx.setRollbackOnly();
                        }));
    assertThat(payloads()).isEmpty();
    assertThat(db.logs().warnings()).isEmpty();

    withoutDataSource()
        .withBean(Catbird.class, this::otherProcess)
        .run(
            context ->
                assertThat(context).hasSingleBean(Catbird.class).doesNotHaveBean(DataSource.class));
    assertThat(db.logs().warnings())
        .singleElement()
        .asString()
        .contains("joins no Spring transaction");
  }
}
