package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteJobGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.JobContent;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import java.util.Optional;

/** One job, with all that is known of it. */
public record JobDetails(
    JobStatus job,
    Redaction.Value payload,
    Optional<Redaction.Value> output,
    Optional<Redaction.Value> headers) {
  static Response show(Visit visit) {
    JobStatus job = find(visit);
    Redaction redaction = visit.redaction();
    Optional<JobContent> content = visit.catbird().jobContent(job.id());
    return visit.page(
        JteJobGenerated::render,
        new JobDetails(
            job,
            redaction.payload(job, content),
            Optional.of(job).filter(j -> j.state() == JobState.COMPLETED).map(redaction::output),
            content.flatMap(found -> redaction.headers(job.type(), found.headers()))));
  }

  static Response downloadPayload(Visit visit) {
    JobStatus job = find(visit);
    return visit
        .redaction()
        .payload(job, visit.catbird().jobContent(job.id()))
        .download("job-" + job.id() + "-payload");
  }

  static Response downloadOutput(Visit visit) {
    JobStatus job = find(visit);
    return visit.redaction().output(job).download("job-" + job.id() + "-output");
  }

  private static JobStatus find(Visit visit) {
    return visit
        .catbird()
        .jobStatus(visit.id())
        .orElseThrow(
            () ->
                new Rejection(404, "There is no job " + visit.id() + ", or it is no longer kept."));
  }
}
