package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;

class NamePropertyTest {
  private final TestDatabase db = new TestDatabase();

  @AfterProperty
  void close() throws Exception {
    db.close();
  }

  @Property(tries = 200)
  void aNamesLimitCountsBytes(
      @ForAll @IntRange(min = 245, max = 265) int bytes, @ForAll("letters") String letter) {
    int width = letter.getBytes(UTF_8).length;
    String name = letter.repeat(bytes / width) + "x".repeat(bytes % width);
    if (bytes <= 255) {
      assertThat(Queue.named(name).name()).isEqualTo(name);
    } else {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Queue.named(name))
          .withMessageContaining(bytes + " bytes");
    }
  }

  @Property(tries = 3, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void jobsRunUnderAnyAcceptedName(@ForAll("awkwardNames") Set<String> names) {
    Catbird catbird = db.catbird();
    RuntimeBuilder builder = catbird.runtime();
    List<NewJob<Void>> jobs = new ArrayList<>();
    for (String name : names) {
      JobType<Void> type = Queue.named(name).jobType(name);
      builder.handle(type, job -> {});
      jobs.add(type.job());
    }
    try (CatbirdRuntime runtime = builder.start()) {
      assertThat(catbird.enqueueAll(jobs))
          .map(job -> catbird.awaitJob(job.id(), Wait.LIMIT))
          .allMatch(ended -> ended.state() == COMPLETED && ended.type().equals(ended.queue()))
          .map(JobStatus::type)
          .containsExactlyElementsOf(names);
    }
  }

  @Provide
  Arbitrary<String> letters() {
    return Arbitraries.of("a", "é", "鳥", "🐦");
  }

  /** Made of what means something in SQL, in an array literal, in a format or to the driver. */
  @Provide
  Arbitrary<Set<String>> awkwardNames() {
    return Arbitraries.of(
            "NULL", "\"", "'", "\\", "{", "}", ",", " ", "?", "$$", "%s", "cb_jobs", "🐦")
        .list()
        .ofMinSize(1)
        .ofMaxSize(4)
        .map(parts -> String.join("", parts))
        .filter(name -> !name.isBlank())
        .set()
        .ofSize(12);
  }
}
