package dev.catbird.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.JobType;
import java.util.List;
import org.junit.jupiter.api.Test;

class PriorityTest extends FlowFixture {
  private static final JobType<String> SERIAL = text(QUEUE.withConcurrency(1));

  @Test
  void higherPrioritiesGoFirstAndEqualOnesInEnqueueOrder() {
    int[] priorities = {0, Integer.MIN_VALUE, 5, Integer.MAX_VALUE, 5, -1, 0};
    List<Long> ids =
        enqueue(priorities.length, i -> SERIAL.job("" + i).withPriority(priorities[i]));
    start(SERIAL, this::record);
    awaitCompleted(ids);
    assertThat(ran).containsExactly("3", "2", "4", "0", "6", "5", "1");
  }

  @Test
  void anUrgentJobOvertakesABacklog() {
    List<Long> backlog = enqueue(20, i -> SERIAL.job("plain"));
    db.start(
        catbird()
            .runtime()
            .handle(
                SERIAL,
                job -> {
                  record(job);
                  turnstile.hold(job);
                }));
    turnstile.awaitInside(1);
    enqueue(SERIAL.job("urgent").withPriority(1));
    turnstile.open();
    awaitCompleted(backlog);
    assertThat(ran.indexOf("urgent")).isEqualTo(1);
  }
}
