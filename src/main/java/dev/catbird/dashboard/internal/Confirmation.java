package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteConfirmGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.JobStatus;
import java.util.List;
import java.util.Map;

/**
 * A page that asks before a change.
 *
 * @param terms what the change is limited to
 * @param examples some of the jobs that it would change
 * @param possible false if there is nothing to change
 */
public record Confirmation(
    String section,
    String question,
    String consequence,
    Map<String, String> terms,
    List<JobStatus> examples,
    Button button,
    boolean possible,
    Link back) {
  /** What makes the change, and the fields that it posts. */
  public record Button(
      String label, boolean destructive, Link target, List<Map.Entry<String, String>> fields) {}

  Response render(Visit visit) {
    return visit.page(JteConfirmGenerated::render, this);
  }
}
