package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteQueuesGenerated;
import dev.catbird.http.Response;

/** All queues, with their settings. */
public record QueuesPage(Queues queues, Activity activity) {
  static Response show(Visit visit) {
    return visit.page(
        JteQueuesGenerated::render, new QueuesPage(visit.readings().queues(), Activity.of(visit)));
  }
}
