package dev.catbird.dashboard.internal;

import dev.catbird.http.Response;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Which path leads where. A number in a path is written as a star. */
final class Routes {
  private static final Map<String, Function<Visit, Response>> PAGES =
      Map.ofEntries(
          Map.entry("/", OverviewPage::show),
          Map.entry("/queues", QueuesPage::show),
          Map.entry("/queue", QueuePage::show),
          Map.entry("/search", JobsPage::search),
          Map.entry("/jobs", JobsPage::show),
          Map.entry("/jobs/confirm", JobChanges::confirm),
          Map.entry("/jobs/*", JobDetails::show),
          Map.entry("/jobs/*/payload", JobDetails::downloadPayload),
          Map.entry("/jobs/*/output", JobDetails::downloadOutput),
          Map.entry("/workflows", WorkflowsPage::show),
          Map.entry("/workflows/*", WorkflowDetails::show),
          Map.entry("/workflows/*/confirm", WorkflowChanges::confirmCancel),
          Map.entry("/schedules", SchedulesPage::show),
          Map.entry("/subscriptions", SubscriptionsPage::show),
          Map.entry("/stream", StreamPage::show),
          Map.entry("/stream/*", MessagePage::show),
          Map.entry("/stream/*/payload", MessagePage::download),
          Map.entry("/processes", ProcessesPage::show));

  private static final Map<String, Function<Visit, Response>> CHANGES =
      Map.ofEntries(
          Map.entry("/queue/pause", QueueChanges::pause),
          Map.entry("/queue/resume", QueueChanges::resume),
          Map.entry("/queue/limits", QueueChanges::setLimits),
          Map.entry("/queue/reset", QueueChanges::resetLimits),
          Map.entry("/jobs/change", JobChanges::apply),
          Map.entry("/workflows/*/cancel", WorkflowChanges::cancel),
          Map.entry("/workflows/*/signal", WorkflowChanges::signal),
          Map.entry("/schedules/pause", ScheduleChanges::pause),
          Map.entry("/schedules/resume", ScheduleChanges::resume),
          Map.entry("/schedules/run", ScheduleChanges::run));

  private static final Pattern NUMBER = Pattern.compile("/\\d+(?=/|$)");

  private Routes() {}

  static Response answer(Visit visit) {
    String route = NUMBER.matcher(visit.request().path()).replaceFirst("/*");
    Function<Visit, Response> target = PAGES.getOrDefault(route, CHANGES.get(route));
    if (target == null) {
      throw new Rejection(404, "There is no such page.");
    }
    List<String> methods = PAGES.containsKey(route) ? List.of("GET", "HEAD") : List.of("POST");
    if (!methods.contains(visit.request().method())) {
      return new ProblemPage(405, "This address takes only " + methods.get(0) + " requests.")
          .render(visit)
          .withHeader("Allow", String.join(", ", methods));
    }
    return target.apply(visit);
  }
}
