package dev.catbird.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.NewJob;
import dev.catbird.job.Schedule;
import dev.catbird.job.SendInterceptor;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SendInterceptorTest extends FeatureTest {
  private final List<String> calls = new ArrayList<>();

  @Test
  void theFirstInterceptorIsOutermostAndAJobsOwnHeadersWin() {
    Catbird catbird =
        migrated(builder().withInterceptor(adding("a", "1")).withInterceptor(adding("b", "2")));

    long id = catbird.enqueue(TEXT.job("x").withHeader("b", "own")).id();

    assertThat(calls).containsExactly("enter a", "enter b", "leave b", "leave a");
    assertThat(headers(id)).isEqualTo(Map.of("a", "1", "b", "own"));
  }

  @Test
  void bulkWritesAndMessagesGetTheHeadersButAStoredScheduleDoesNot() {
    Catbird catbird = migrated(builder().withInterceptor(adding("tenant", "north")));

    long last = catbird.enqueueAll(numberedJobs(2000)).get(1999).id();
    catbird.publish("news", 1);
    catbird.saveSchedule(Schedule.every("hourly", Duration.ofHours(1), TEXT.job("x")));

    assertThat(headers(last)).isEqualTo(Map.of("tenant", "north"));
    assertThat(catbird.readAfter(0, 1).messages().get(0).headers()).containsOnlyKeys("tenant");
    assertThat(headers(catbird.runScheduleNow("hourly").id())).doesNotContainKey("tenant");
  }

  @Test
  void headersPastTheLimitAreRefusedBeforeAnythingIsWritten() {
    Catbird catbird = migrated(builder().withInterceptor(adding("big", "x".repeat(20_000))));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> catbird.enqueue(TEXT, "x"))
        .withMessageContaining("the limit is 16384");
    assertThat(storedRows()).isZero();
  }

  @Test
  void aBatchOfMessagesThatAnInterceptorKeepsBackIsNotSkipped() {
    JobInterceptor keepingBack =
        new JobInterceptor() {
          @Override
          public void intercept(Job<?> job, Chain chain) {}

          @Override
          public void interceptMessages(Subscription from, List<Message> messages, Chain chain) {}
        };
    catbird().publish("news", 1);

    db.start(
        catbird()
            .runtime()
            .withInterceptor(keepingBack)
            .consume(Subscription.fromOldest("reader", "#"), messages -> {}));

    Wait.until(() -> catbird().cursors().get(0).failures() > 0);
    CursorStatus cursor = catbird().cursors().get(0);
    assertThat(cursor.position()).isZero();
    assertThat(cursor.error().orElseThrow()).contains("Call chain.proceed()");
  }

  private Map<String, String> headers(long job) {
    return catbird().jobContent(job).orElseThrow().headers();
  }

  private SendInterceptor adding(String name, String value) {
    return new SendInterceptor() {
      @Override
      public Map<String, String> headers() {
        return Map.of(name, value);
      }

      @Override
      public List<Enqueued> enqueue(List<NewJob<?>> jobs, Supplier<List<Enqueued>> proceed) {
        calls.add("enter " + name);
        List<Enqueued> answers = proceed.get();
        calls.add("leave " + name);
        return answers;
      }
    };
  }
}
