package dev.catbird.bench;

import dev.catbird.bench.Listing.Store;
import dev.catbird.bench.Listing.Timing;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.Dashboard;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.job.JobState;
import dev.catbird.job.WorkflowSelection;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Whether the dashboard's pages stay quick with a hundred times the jobs: for its first visitor,
 * who finds nothing cached, and for later ones. The time is the handler's, without the network's.
 */
final class DashboardPages implements Measure {
  @Override
  public String id() {
    return "dashboard-pages";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return Listing.compare(arena, 8, DashboardPages::measure);
  }

  private static List<Row> measure(Arena arena, Store few, Store many) throws Exception {
    Map<Store, Map<String, Request>> requests = Map.of(few, requests(few), many, requests(many));
    Map<Store, Dashboard> kept = Map.of(few, dashboard(few), many, dashboard(many));
    List<Timing> first = new ArrayList<>();
    List<Timing> later = new ArrayList<>();
    for (String page : requests.get(few).keySet()) {
      first.add(
          Listing.time(
              arena,
              "first visit to " + page,
              few,
              many,
              store -> show(dashboard(store), requests.get(store).get(page))));
      later.add(
          Listing.time(
              arena,
              "later visit to " + page,
              few,
              many,
              store -> show(kept.get(store), requests.get(store).get(page))));
    }
    return List.of(Listing.worst("pages", first), Listing.worst("pages", later));
  }

  private static Dashboard dashboard(Store store) {
    return Dashboard.create(store.catbird(), request -> Access.FULL);
  }

  private static void show(Dashboard dashboard, Request request) {
    int status = dashboard.handle(request).status();
    if (status != 200) {
      throw new IllegalStateException(request.path() + " was answered with " + status);
    }
  }

  /** Only a server makes requests, so each is sent once and kept. */
  private static Map<String, Request> requests(Store store) throws Exception {
    String workflow =
        "" + store.catbird().workflows(WorkflowSelection.RUNNING, 1).workflows().get(0).id();
    List<String> pages =
        new ArrayList<>(
            List.of(
                "/",
                "/?range=day",
                "/queues",
                "/queue?name=" + JobMix.MAIL.name(),
                "/jobs",
                "/jobs?queue=" + JobMix.MEDIA.name(),
                "/jobs?type=" + JobMix.WELCOME.name(),
                "/jobs?type=" + JobMix.RARE_TYPE.name(),
                "/jobs?key=" + JobMix.RARE_KEY,
                "/jobs?workflow=ID",
                "/jobs/ID",
                "/jobs/confirm?state=failed&action=retry&all=1",
                "/jobs/confirm?action=cancel&all=1&type=" + JobMix.RARE_TYPE.name(),
                "/workflows",
                "/workflows/ID",
                "/schedules",
                "/subscriptions",
                "/stream",
                "/processes"));
    EnumSet.range(JobState.WAITING, JobState.FAILED)
        .forEach(state -> pages.add("/jobs?state=" + state));
    Map<String, Request> requests = new LinkedHashMap<>();
    AtomicReference<Request> last = new AtomicReference<>();
    try (LocalSite site =
        new LocalSite(
            request -> {
              last.set(request);
              return Response.empty(200);
            })) {
      for (String page : pages) {
        site.get(page.replace("ID", workflow));
        requests.put(page, last.get());
      }
    }
    return requests;
  }
}
