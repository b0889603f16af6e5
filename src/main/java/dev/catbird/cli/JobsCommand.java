package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.job.Count;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Jobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List, show, retry, cancel or purge jobs.")
final class JobsCommand extends OperatorCommand {
  private static final int PAGE = 1000;

  JobsCommand(Host host) {
    super(host);
  }

  @Command(description = "List jobs, newest first.")
  void list(
      @Mixin JobFilterOptions options,
      @Mixin LimitOption most,
      @Option(names = "--oldest-first", description = "Reverse the order.") boolean oldestFirst) {
    int limit = most.value();
    JobFilter filter = oldestFirst ? options.filter() : options.filter().withNewestFirst();
    connect(
        catbird -> {
          Jobs jobs = catbird.jobs(filter);
          JobPage page = jobs.list(Math.min(limit, PAGE));
          List<JobStatus> found = new ArrayList<>(page.jobs());
          while (page.next().isPresent() && found.size() < limit) {
            page = jobs.list(Math.min(limit - found.size(), PAGE), page.next().get());
            found.addAll(page.jobs());
          }
          results.list("jobs", found, JobViews.table(), JobViews::fields);
          if (page.next().isPresent() && results.isRead()) {
            host.note("More jobs match. Raise --limit, or narrow the filter.");
          }
        });
  }

  @Command(description = "Show a job with its payload, output and errors.")
  void show(@Parameters(paramLabel = "ID", description = "The job's id.") long id) {
    connect(catbird -> JobViews.show(results, status(catbird, id), catbird.jobContent(id)));
  }

  @Command(description = "Run failed, cancelled or expired jobs again.")
  void retry(@Mixin JobSelection selection, @Mixin Confirmation confirmation) {
    change(JobChange.RETRY, selection, confirmation);
  }

  @Command(description = "Cancel jobs that have not ended, or that failed.")
  void cancel(@Mixin JobSelection selection, @Mixin Confirmation confirmation) {
    change(JobChange.CANCEL, selection, confirmation);
  }

  @Command(
      description = {
        "Remove jobs for good, cancelling those that have not ended.",
        JobChange.WHOLE_WORKFLOW + "."
      })
  void purge(@Mixin JobSelection selection, @Mixin Confirmation confirmation) {
    change(JobChange.PURGE, selection, confirmation);
  }

  private void change(JobChange change, JobSelection selection, Confirmation confirmation) {
    selection.check();
    connect(
        catbird -> {
          if (selection.ids().isEmpty()) {
            changeMatching(catbird, change, selection.filter(), confirmation);
          } else {
            changeNamed(catbird, change, selection.ids(), confirmation);
          }
        });
  }

  private void changeMatching(
      Catbird catbird, JobChange change, JobFilter filter, Confirmation confirmation) {
    List<JobState> states = filter.states().stream().filter(change::appliesTo).sorted().toList();
    if (states.isEmpty()) {
      throw new Failure(Exit.USAGE, "Cannot " + change.verb + " jobs in the state that was named.");
    }
    Jobs jobs = catbird.jobs(JobFilterOptions.withStates(filter, states));
    Count count = jobs.count();
    if (count.exact() && count.value() == 0) {
      report(change, 0);
      return;
    }
    String total = count.isRough() ? "all matching jobs" : Results.count(count, "job");
    String which =
        states.size() == JobState.values().length
            ? "in any state"
            : Table.cell(states).toLowerCase(Locale.ROOT);
    confirm(confirmation, change, "%s (%s)".formatted(total, which));
    Supplier<String> progress =
        () -> "%s %s: %s left".formatted(change.doing, total, Table.cell(jobs.count()));
    report(change, Ticker.during(host, progress, () -> change.apply(jobs)));
  }

  private void changeNamed(
      Catbird catbird, JobChange change, List<Long> ids, Confirmation confirmation) {
    for (long id : ids) {
      JobState state = status(catbird, id).state();
      if (!change.appliesTo(state)) {
        throw new Failure(
            Exit.REFUSED,
            "Cannot %s job %d: it is %s. Nothing was changed.".formatted(change.verb, id, state));
      }
    }
    if (change != JobChange.RETRY) {
      confirm(confirmation, change, Results.count(ids.size(), "job"));
    }
    Predicate<Long> changes = id -> change.apply(catbird.jobs(JobFilter.all().withId(id))) > 0;
    List<Long> left = new ArrayList<>(ids);
    left.removeIf(changes);
    // In a workflow, one job's change can make way for that of an earlier id, or cover another's.
    left.removeIf(changes);
    left.removeIf(id -> change.isDone(catbird.jobStatus(id).map(JobStatus::state)));
    report(change, ids.size() - left.size());
    if (!left.isEmpty()) {
      throw new Failure(
          Exit.REFUSED,
          "Could not %s job %s: it is running or has moved on, or its workflow does not allow it."
              .formatted(change.verb, Table.cell(left)));
    }
  }

  private void confirm(Confirmation confirmation, JobChange change, String jobs) {
    confirmation.require(host, "%s %s in %s%s".formatted(change.verb, jobs, place(), change.reach));
  }

  private void report(JobChange change, long changed) {
    results.counted(change.done, changed, "job");
  }

  private static JobStatus status(Catbird catbird, long id) {
    return catbird
        .jobStatus(id)
        .orElseThrow(
            () ->
                new Failure(
                    Exit.NOT_FOUND, "There is no job " + id + ", or retention has removed it."));
  }
}
