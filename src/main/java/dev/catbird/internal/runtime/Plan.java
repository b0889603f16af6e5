package dev.catbird.internal.runtime;

import dev.catbird.internal.store.Survey;
import dev.catbird.internal.stream.Subscribed;
import dev.catbird.internal.worker.Settings;
import dev.catbird.job.RuntimeListener;
import dev.catbird.job.Schedule;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Everything that a runtime was built with. */
public record Plan(
    Settings jobs,
    List<Subscribed> subscriptions,
    List<Schedule> schedules,
    List<RuntimeListener> listeners,
    @Nullable Duration streamRetention,
    @Nullable DataSource directDataSource) {
  Survey.Scope scope() {
    return new Survey.Scope(
        subscriptions.stream().map(each -> each.subscription().name()).toList(),
        schedules.stream().map(Schedule::name).toList());
  }
}
