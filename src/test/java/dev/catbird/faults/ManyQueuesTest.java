package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;

class ManyQueuesTest extends DatabaseFixture {
  private static final JobType<Void> FREE = Queue.named("free").jobType("free");

  @Test
  void onlyFourQueuesClaimAtOnceYetClaimsThatHangStopNoOther() {
    List<JobType<Void>> types =
        IntStream.range(0, 8).mapToObj(n -> Queue.named("stuck-" + n).jobType("job-" + n)).toList();
    List<Long> ids = types.stream().map(type -> catbird().enqueue(type.job()).id()).toList();
    List<Long> claimsBegun = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> unstuck = new CompletableFuture<>();
    DelegatingDataSource hanging =
        new DelegatingDataSource(db.pool()) {
          @Override
          public Connection getConnection() throws SQLException {
            if (Thread.currentThread().getName().contains("claims of stuck")) {
              claimsBegun.add(System.nanoTime());
              unstuck.join();
            }
            return super.getConnection();
          }
        };
    RuntimeBuilder runtime = db.newCatbird(hanging).runtime().handle(FREE, job -> {});
    types.forEach(type -> runtime.handle(type, job -> {}));
    long start = System.nanoTime();
    db.start(runtime);

    try {
      Wait.until(() -> claimsBegun.size() == types.size());
      assertThat(claimsBegun)
          .filteredOn(at -> at - start < Duration.ofSeconds(1).toNanos())
          .hasSizeLessThanOrEqualTo(4);
      assertThat(awaitJob(catbird().enqueue(FREE.job()).id()).state())
          .isEqualTo(JobState.COMPLETED);
    } finally {
      unstuck.complete(null);
    }
    ids.forEach(this::awaitJob);
  }
}
