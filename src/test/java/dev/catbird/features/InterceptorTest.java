package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.RuntimeBuilder;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobStatus;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class InterceptorTest extends FeatureTest {
  private final List<String> calls = new CopyOnWriteArrayList<>();

  @Test
  void interceptorsNestInOrderOnTheHandlersThread() {
    ThreadLocal<String> context = new ThreadLocal<>();
    run(
        catbird()
            .runtime()
            .withInterceptor(tracing("outer"))
            .withInterceptor(
                (job, chain) -> {
                  context.set("context of " + job.payload());
                  chain.proceed();
                })
            .withInterceptor(tracing("inner"))
            .handle(TEXT, job -> calls.add(context.get())));
    assertThat(calls).containsExactly("> outer", "> inner", "context of x", "< inner", "< outer");
  }

  @Test
  void anInterceptorSeesTheHandlersExceptionAndMayReplaceIt() {
    JobStatus ended =
        run(
            catbird()
                .runtime()
                .withInterceptor(
                    (job, chain) -> {
                      try {
                        chain.proceed();
                      } catch (IOException e) {
                        throw new PermanentFailureException("hopeless: " + e.getMessage());
                      }
                    })
                .handle(TEXT, FeatureTest::alwaysFail));
    assertThat(ended.state()).isEqualTo(FAILED);
    assertThat(ended.errors().get(0).summary()).endsWith("hopeless: attempt 1 broke");
  }

  @Test
  void anInterceptorThatDoesNotProceedCompletesTheJob() {
    JobStatus ended =
        run(
            catbird()
                .runtime()
                .withInterceptor((job, chain) -> {})
                .handle(TEXT, job -> calls.add("handler")));
    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(calls).isEmpty();
  }

  @Test
  void anInterceptorIsOutsideTheHandlersTransaction() {
    String insert = createNotes();
    run(
        catbird()
            .runtime()
            .withInterceptor(
                (job, chain) -> {
                  chain.proceed();
                  calls.addAll(notes());
                })
            .handleInTransaction(TEXT, (job, tx) -> Sql.execute(tx, insert, "committed")));
    Wait.untilAsserted(() -> assertThat(calls).containsExactly("committed"));
  }

  private JobInterceptor tracing(String name) {
    return (job, chain) -> {
      calls.add("> " + name);
      chain.proceed();
      calls.add("< " + name);
    };
  }

  private JobStatus run(RuntimeBuilder runtime) {
    db.start(runtime);
    return awaitEnd(enqueue("x"));
  }
}
