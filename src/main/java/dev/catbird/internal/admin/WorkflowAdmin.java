package dev.catbird.internal.admin;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.JobSearch.Mark;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.WorkflowSearch;
import dev.catbird.job.WorkflowPage;
import dev.catbird.job.WorkflowSelection;
import dev.catbird.job.WorkflowSummary;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What operators ask of workflows, on the pool or in their transaction. */
public record WorkflowAdmin(Sessions sessions) {
  private static final int COUNTED_IN_A_LIST = 501;

  public WorkflowPage list(WorkflowSelection selection, int limit, @Nullable String after) {
    Require.present("The selection", selection);
    Require.between("The limit", limit, 1, 1000);
    Mark start = after == null ? null : PageKeys.parse(after);
    return sessions.run(
        session -> {
          List<Mark> found = WorkflowSearch.find(session, selection, start, limit + 1);
          List<Long> ids = found.stream().limit(limit).map(Mark::id).toList();
          return new WorkflowPage(
              WorkflowSearch.summaries(session, ids, COUNTED_IN_A_LIST),
              PageKeys.next(found, limit));
        });
  }

  public Optional<WorkflowSummary> summary(long id) {
    return sessions
        .run(session -> WorkflowSearch.summaries(session, List.of(id), Integer.MAX_VALUE))
        .stream()
        .findFirst();
  }
}
