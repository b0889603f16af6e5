package dev.catbird.dashboard.internal;

import dev.catbird.http.Response;
import dev.catbird.job.Count;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Changing jobs: those with the given ids or, only if {@code all} is given, every one that the
 * query's filter matches.
 */
final class JobChanges {
  private static final int MOST_IDS = 200;
  private static final int EXAMPLES = 10;
  private static final String ALL_THAT_MATCH =
      " This covers every job that matches when you confirm. A large change takes a while, and goes"
          + " on if you leave the page or it times out.";

  private final Visit visit;
  private final JobQuery query;
  private final JobAction action;
  private final List<Long> ids;
  private final boolean fromJobPage;

  private JobChanges(Visit visit, Inputs inputs, List<String> ids) {
    this.visit = visit;
    this.query = JobQuery.of(visit.query());
    this.action =
        inputs
            .choice("action", JobAction.class)
            .orElseThrow(() -> Inputs.invalid("action", "given"));
    if (ids.isEmpty() == inputs.text("all").isEmpty() || ids.size() > MOST_IDS) {
      throw new Rejection(
          400, "Select from 1 to " + MOST_IDS + " jobs, or else choose all that match the filter.");
    }
    this.ids = ids.stream().map(id -> Inputs.number("id", id)).distinct().toList();
    this.fromJobPage = this.ids.size() == 1 && inputs.text("single").isPresent();
  }

  static Response confirm(Visit visit) {
    visit.requireFullAccess();
    return new JobChanges(visit, visit.query(), visit.request().queryValues("id"))
        .confirmation()
        .render(visit);
  }

  static Response apply(Visit visit) {
    JobChanges change = new JobChanges(visit, visit.form(), visit.request().formValues("id"));
    long changed =
        change.targets().stream().map(visit.catbird()::jobs).mapToLong(change.action::apply).sum();
    boolean gone = change.action == JobAction.DELETE && changed > 0;
    return change.action.notice().redirect(gone ? change.list() : change.back(), changed);
  }

  private Confirmation confirmation() {
    List<JobFilter> targets = targets();
    List<JobStatus> found =
        targets.stream()
            .flatMap(filter -> visit.catbird().jobs(filter).skim(EXAMPLES).jobs().stream())
            .toList();
    Optional<Count> count =
        ids.isEmpty() && !targets.isEmpty()
            ? count(targets.get(0))
            : Optional.of(new Count(found.size(), true));
    List<Map.Entry<String, String>> fields = new ArrayList<>();
    fields.add(Map.entry("action", Text.slug(action)));
    fields.add(Map.entry("all", ids.isEmpty() ? "1" : ""));
    fields.add(Map.entry("single", fromJobPage ? "1" : ""));
    ids.forEach(id -> fields.add(Map.entry("id", id.toString())));
    Map<String, String> terms = new LinkedHashMap<>(ids.isEmpty() ? query.parameters() : Map.of());
    terms.remove("order");
    String jobs = count.map(known -> Text.plural(known, "job")).orElse("all matching jobs");
    String label =
        action == JobAction.RUN_NOW ? "Run " + jobs + " now" : Text.label(action) + " " + jobs;
    return new Confirmation(
        "jobs",
        label + "?",
        action.consequence() + (ids.isEmpty() ? ALL_THAT_MATCH : ""),
        terms,
        found.subList(0, Math.min(EXAMPLES, found.size())),
        new Confirmation.Button(
            label, action.isDestructive(), query.at(visit.link("/jobs/change")), fields),
        !count.equals(Optional.of(new Count(0, true))),
        back());
  }

  /** Empty for a type that is too rare in its backlog to be estimated. */
  private Optional<Count> count(JobFilter filter) {
    Queues queues = visit.readings().queues();
    // A fresh estimate would be no better than the shared one.
    Count shared = queues.coveredBy(filter).count(filter.states());
    boolean estimated = query.isPlain() && !shared.exact();
    return Optional.of(estimated ? shared : visit.catbird().jobs(filter).count())
        .filter(count -> !count.isRough());
  }

  /** A ticked job that has since left the list's filter is left alone. */
  private List<JobFilter> targets() {
    JobState[] states =
        query.filter().states().stream().filter(action.states()::contains).toArray(JobState[]::new);
    if (states.length == 0) {
      return List.of();
    }
    JobFilter filter = query.filter().withState(states[0], states);
    return ids.isEmpty() ? List.of(filter) : ids.stream().map(filter::withId).toList();
  }

  private Link back() {
    return fromJobPage ? visit.job(ids.get(0)) : list();
  }

  private Link list() {
    return query.at(visit.link("/jobs"));
  }
}
