package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteWorkflowsGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.WorkflowSelection;
import dev.catbird.job.WorkflowSummary;
import java.util.List;
import java.util.Optional;

/** A page of workflows. */
public record WorkflowsPage(
    WorkflowSelection selection, List<WorkflowSummary> workflows, Paging paging) {
  private static final int SIZE = 25;

  static Response show(Visit visit) {
    WorkflowSelection selection =
        visit.query().choice("show", WorkflowSelection.class).orElse(WorkflowSelection.ALL);
    Optional<String> after = visit.query().text("after");
    var page =
        after
            .map(key -> visit.catbird().workflows(selection, SIZE, key))
            .orElseGet(() -> visit.catbird().workflows(selection, SIZE));
    Link first = visit.link("/workflows").with("show", selection);
    return visit.page(
        JteWorkflowsGenerated::render,
        new WorkflowsPage(selection, page.workflows(), new Paging(first, after, page.next())));
  }
}
