package dev.catbird.internal.admin;

import dev.catbird.error.NotFoundException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.JobSearch.Mark;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.WorkflowSearch;
import dev.catbird.internal.store.Workflows;
import dev.catbird.internal.workflow.Resolving;
import dev.catbird.job.Signal;
import dev.catbird.job.SignalResult;
import dev.catbird.job.WorkflowPage;
import dev.catbird.job.WorkflowSelection;
import dev.catbird.job.WorkflowStatus;
import dev.catbird.job.WorkflowSummary;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What callers ask of workflows, on the pool or in their transaction. */
public record WorkflowAdmin(Installation installation, Sessions sessions) {
  private static final int COUNTED_IN_A_LIST = 501;

  public <T> SignalResult signal(long workflow, Signal<T> signal, T value) {
    Type type = Require.present("The signal", signal).valueType();
    byte[] json =
        installation.payloads().encode(signal, Require.present("The signal's value", value), type);
    OptionalLong sender = installation.wakeups().forWorkflows(sessions);
    SignalResult result =
        sessions.run(session -> Workflows.signal(session, workflow, signal.name(), json, sender));
    installation.wakeups().deliver(List.of(Hint.Other.WORKFLOWS));
    return result;
  }

  public Optional<WorkflowStatus> status(long id) {
    return sessions.run(session -> JobStatuses.workflow(session, installation.payloads(), id));
  }

  public boolean cancel(long id) {
    if (sessions.run(session -> Workflows.cancel(session, id))) {
      Resolving.onTheSpot(installation, sessions);
      return true;
    }
    if (sessions.run(session -> Workflows.state(session, id)).isEmpty()) {
      throw new NotFoundException(
          "There is no workflow " + id + ". A workflow's id is its first job's id.");
    }
    return false;
  }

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
