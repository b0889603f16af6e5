package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteOverviewGenerated;
import dev.catbird.http.Response;
import java.util.List;

/** The first page: what needs attention, and how the queues are doing. */
public record OverviewPage(
    Queues queues, Activity activity, List<Alert> alerts, boolean allAlerts) {
  private static final int FIRST_ALERTS = 8;

  static Response show(Visit visit) {
    return visit.page(
        JteOverviewGenerated::render,
        new OverviewPage(
            visit.readings().queues(),
            Activity.of(visit),
            Alert.all(visit),
            visit.query().text("alerts").isPresent()));
  }

  public List<Alert> shownAlerts() {
    return allAlerts ? alerts : alerts.stream().limit(FIRST_ALERTS).toList();
  }
}
