package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KilledProcessTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void jobsOfAKilledProcessRunElsewhereWithNoAttemptUsed() {
    Catbird catbird = db.catbird();
    List<Long> ids = Jobs.enqueue(catbird, WorkerProcess.WAITS, 3);
    ChildJvm child = WorkerProcess.start(db, ids);
    Recorder survivor = new Recorder();
    db.start(catbird.runtime().withListener(survivor).handle(WorkerProcess.WAITS, job -> {}));

    child.kill();
    Instant killedAt = db.now();
    Jobs.awaitUntroubled(catbird, ids);

    assertThat(db.now()).isBefore(killedAt.plus(Leases.TAKEOVER_LIMIT));
    assertThat(survivor.started)
        .hasSameSizeAs(ids)
        .allMatch(job -> job.attempt() == 1 && job.mayHaveRunBefore());
  }

  @Test
  void jobThatKillsEveryProcessFailsAndThoseBesideItComplete() {
    Catbird catbird = db.catbird();
    List<Long> bystanders = new ArrayList<>(Jobs.enqueue(catbird, WorkerProcess.BYSTANDER, 2));
    long killer = catbird.enqueue(WorkerProcess.KILLS.job()).id();
    bystanders.addAll(Jobs.enqueue(catbird, WorkerProcess.BYSTANDER, 2));

    for (int deaths = 0; deaths < 3; deaths++) {
      ChildJvm victim = WorkerProcess.start(db, List.of());
      Wait.until(() -> !victim.isAlive());
    }
    ChildJvm survivor = WorkerProcess.start(db, List.of());

    assertThat(Jobs.awaitFailed(catbird, killer).errors())
        .singleElement()
        .satisfies(error -> assertThat(error.summary()).contains("lost its claim 3 times"));
    Jobs.awaitUntroubled(catbird, bystanders);
    assertThat(survivor.isAlive()).isTrue();
  }
}
