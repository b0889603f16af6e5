package dev.catbird.dashboard.internal;

import dev.catbird.codec.Json;
import dev.catbird.http.Response;
import dev.catbird.job.Signal;
import dev.catbird.job.WorkflowSummary;
import java.util.List;
import java.util.Map;

/** Cancelling a workflow, and sending it a signal. */
final class WorkflowChanges {
  private WorkflowChanges() {}

  static Response confirmCancel(Visit visit) {
    visit.requireFullAccess();
    long id = visit.id();
    WorkflowSummary workflow =
        visit.catbird().workflowSummary(id).orElseThrow(() -> WorkflowDetails.missing(visit));
    return new Confirmation(
            "workflows",
            "Cancel workflow " + id + "?",
            "Each of its jobs that has not ended is cancelled, and then its compensations run."
                + " It cannot be retried afterwards.",
            Map.of("jobs", StateCounts.of(workflow).words()),
            List.of(),
            new Confirmation.Button(
                "Cancel workflow", true, visit.link("/workflows/" + id + "/cancel"), List.of()),
            !workflow.state().isFinal(),
            visit.workflow(id))
        .render(visit);
  }

  static Response cancel(Visit visit) {
    return Notice.WORKFLOW_CANCELLED.redirect(
        visit.workflow(visit.id()), visit.catbird().cancelWorkflow(visit.id()));
  }

  static Response signal(Visit visit) {
    Signal<Json> signal = Signal.named(visit.form().required("name"), Json.class);
    Notice notice =
        switch (visit
            .catbird()
            .signal(visit.id(), signal, Json.of(visit.form().required("value")))) {
          case ACCEPTED -> Notice.SIGNAL_ACCEPTED;
          case ALREADY_SENT -> Notice.SIGNAL_REPEATED;
          case TOO_LATE, WORKFLOW_ENDED -> Notice.SIGNAL_LATE;
          case UNKNOWN_WORKFLOW -> throw WorkflowDetails.missing(visit);
        };
    return notice.redirect(visit.workflow(visit.id()), true);
  }
}
