package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteJobsGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Jobs;
import dev.catbird.job.QueueStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A page of the jobs that a filter matches.
 *
 * @param partial whether a backlog may hide jobs of the type that was asked for
 * @param namesake a job whose id is the key that was asked for
 */
public record JobsPage(
    JobQuery query,
    Queues queues,
    List<JobStatus> jobs,
    Paging paging,
    boolean deep,
    boolean partial,
    Optional<Long> namesake) {
  private static final int SIZE = 50;

  static Response show(Visit visit) {
    JobQuery query = JobQuery.of(visit.query());
    JobFilter filter = query.filter();
    Optional<String> after = visit.query().text("after");
    boolean deep = visit.query().text("deep").isPresent();
    Jobs jobs = visit.catbird().jobs(filter);
    var page =
        deep
            ? search(jobs, after)
            : after.map(key -> jobs.skim(SIZE, key)).orElseGet(() -> jobs.skim(SIZE));
    Queues queues = visit.readings().queues();
    Link first = query.at(visit.link("/jobs")).with("deep", deep ? "1" : "");
    return visit.page(
        JteJobsGenerated::render,
        new JobsPage(
            query,
            queues,
            page.jobs(),
            new Paging(first, after, page.next()),
            deep,
            !deep && queues.mayHide(filter),
            filter.key().flatMap(key -> withId(visit, key))));
  }

  /** Goes on through a backlog until a page has something to show. */
  private static JobPage search(Jobs jobs, Optional<String> after) {
    JobPage page = after.map(key -> jobs.list(SIZE, key)).orElseGet(() -> jobs.list(SIZE));
    while (page.jobs().isEmpty() && page.next().isPresent()) {
      page = jobs.list(SIZE, page.next().get());
    }
    return page;
  }

  /** Leads to the job with that id, unless jobs have it as their key. */
  static Response search(Visit visit) {
    String text = visit.query().text("q").orElse("").strip();
    Link byKey = visit.link("/jobs").with("key", text);
    return withId(visit, text.replaceFirst("^#", ""))
        .filter(id -> visit.catbird().jobs(JobFilter.all().withKey(text)).skim(1).jobs().isEmpty())
        .map(visit::job)
        .orElse(byKey)
        .redirect();
  }

  static Optional<JobStatus> skim(Visit visit, long id) {
    return visit.catbird().jobs(JobFilter.all().withId(id)).skim(1).jobs().stream().findFirst();
  }

  public Queues covered() {
    return queues.coveredBy(query.filter());
  }

  /** The known names, and the one asked for. */
  public List<String> choices(String parameter) {
    Stream<String> known =
        parameter.equals("queue")
            ? queues.all().stream().map(QueueStatus::name)
            : covered().types().stream();
    return Stream.concat(known, Stream.of(query.get(parameter)))
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  private static Optional<Long> withId(Visit visit, String text) {
    return Optional.of(text)
        .filter(Inputs::isNumber)
        .flatMap(id -> skim(visit, Long.parseLong(id)))
        .map(JobStatus::id);
  }
}
