package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteQueueGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import java.util.OptionalInt;

/** One queue. */
public record QueuePage(Queues only, Activity activity) {
  static Response show(Visit visit) {
    Queues only = find(visit);
    return visit.page(
        JteQueueGenerated::render,
        new QueuePage(only, Activity.of(visit).of(only.all().get(0).name())));
  }

  static Queues find(Visit visit) {
    String name = Queue.named(visit.query().required("name")).name();
    Queues only = visit.readings().queues().named(name);
    if (only.all().isEmpty()) {
      // It may be newer than the shared list.
      visit.readings().forget();
      only = visit.readings().queues().named(name);
    }
    if (only.all().isEmpty()) {
      throw new Rejection(404, "There is no queue \"" + name + "\".");
    }
    return only;
  }

  public QueueStatus queue() {
    return only.all().get(0);
  }

  public static String field(OptionalInt limit) {
    return limit.isPresent() ? Integer.toString(limit.getAsInt()) : "";
  }
}
