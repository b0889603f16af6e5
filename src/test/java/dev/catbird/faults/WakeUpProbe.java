package dev.catbird.faults;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.support.Wait;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** Shows that a runtime hears wake-ups, by taking its polling away and giving it a job. */
final class WakeUpProbe {
  private static final String POLL = "cb_survey";

  private final AtomicInteger refusedPolls = new AtomicInteger();
  private final DataSource dataSource;
  private volatile boolean polled;
  private volatile boolean refusing;

  WakeUpProbe(DataSource target) {
    dataSource = DataSources.spiedOn(target, connection -> this::refusePoll);
  }

  /** The data source for the runtime under test. */
  DataSource dataSource() {
    return dataSource;
  }

  /** {@code sender} must not be the runtime's own Catbird, which would wake it in memory. */
  void awaitWakeUp(Catbird sender, JobType<Void> type) {
    // A runtime claims nothing before its first poll.
    Wait.until(() -> polled);
    refusing = true;
    int before = refusedPolls.get();
    Wait.until(() -> refusedPolls.get() > before);
    // Again and again, since the listener may not be back yet. The runtime is not looking at this
    // priority of its own accord.
    List<Long> sent = new ArrayList<>();
    Wait.until(
        () -> {
          sent.add(sender.enqueue(type.job().withPriority(7)).id());
          return sent.stream().anyMatch(id -> Jobs.status(sender, id).state().isFinal());
        });
    refusing = false;
  }

  private void refusePoll(String method, Object[] arguments) throws SQLException {
    if (method.equals("prepareStatement") && arguments[0].toString().contains(POLL)) {
      if (refusing) {
        refusedPolls.incrementAndGet();
        throw new SQLException("Polling is switched off.");
      }
      polled = true;
    }
  }
}
