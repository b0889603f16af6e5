package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteOverviewGenerated;
import dev.catbird.http.Response;
import java.util.List;

/** The first page: what needs attention, and how the queues are doing. */
public record OverviewPage(Queues queues, Activity activity, List<Alert> alerts) {
  static Response show(Visit visit) {
    return visit.page(
        JteOverviewGenerated::render,
        new OverviewPage(visit.readings().queues(), Activity.of(visit), Alert.all(visit)));
  }
}
