package dev.catbird.job;

import java.util.List;
import java.util.Optional;

/**
 * One page of a list of workflows.
 *
 * @param next the key to ask for the next page with; empty on the last page
 */
public record WorkflowPage(List<WorkflowSummary> workflows, Optional<String> next) {
  public WorkflowPage {
    workflows = List.copyOf(workflows);
  }
}
