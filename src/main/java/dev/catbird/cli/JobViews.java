package dev.catbird.cli;

import dev.catbird.codec.Json;
import dev.catbird.job.JobContent;
import dev.catbird.job.JobError;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Progress;
import dev.catbird.job.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How jobs are shown. */
final class JobViews {
  private JobViews() {}

  static Table<JobStatus> table() {
    return new Table<JobStatus>()
        .column("ID", JobStatus::id)
        .column("QUEUE", JobStatus::queue)
        .column("TYPE", JobStatus::type)
        .column("STATE", JobStatus::state)
        .column("ATTEMPTS", JobStatus::attempts)
        .column("ENDED OR DUE", job -> job.endedAt().orElse(job.dueAt()))
        .column(
            "DETAIL",
            job -> job.waitsFor().isEmpty() ? lastError(job).map(JobViews::gist) : waits(job));
  }

  static Fields fields(JobStatus job) {
    return new Fields()
        .with("id", job.id())
        .with("queue", job.queue())
        .with("type", job.type())
        .with("state", job.state())
        .with("priority", job.priority())
        .with("attempts", job.attempts())
        .with("created_at", job.createdAt())
        .with("due_at", job.dueAt())
        .with("ended_at", job.endedAt())
        .with("ordering_key", job.orderingKey())
        .with("concurrency_key", job.concurrencyKey())
        .with("workflow_id", job.workflowId())
        .with("dependencies", job.dependencies())
        .with("waits_for", waits(job))
        .with("progress", job.progress().map(Progress::fraction))
        .with("progress_note", job.progress().map(Progress::note))
        .with("last_error", lastError(job));
  }

  static void show(Results results, JobStatus job, Optional<JobContent> content) {
    Fields fields =
        fields(job)
            .with("headers", content.map(JobContent::headers))
            .with("payload", content.map(stored -> stored.payload(Json.class)))
            .with("output", job.output());
    List<String> lines = new ArrayList<>();
    fields
        .values()
        .forEach((name, value) -> lines.add("%-16s %s".formatted(name, Table.cell(value))));
    List<Fields> errors = new ArrayList<>();
    for (JobError error : job.errors()) {
      lines.add("");
      lines.add(
          "Attempt %d failed at %s:".formatted(error.attempt(), Table.cell(error.failedAt())));
      lines.add(Harmless.lines(error.text()).indent(2).stripTrailing());
      errors.add(
          new Fields()
              .with("attempt", error.attempt())
              .with("failed_at", error.failedAt())
              .with("text", error.text()));
    }
    results.print(lines, fields.with("errors", errors));
  }

  /** An error's first line without its class's package, which would fill a column. */
  static String gist(String error) {
    return error.lines().findFirst().orElse("").replaceFirst("^[a-z][a-z0-9_.]*\\.(?=[A-Z])", "");
  }

  private static Optional<String> lastError(JobStatus job) {
    return job.errors().stream().reduce((earlier, later) -> later).map(JobError::summary);
  }

  private static List<String> waits(JobStatus job) {
    return job.waitsFor().stream().map(wait -> describe(wait, job.id())).toList();
  }

  private static String describe(Wait wait, long waiting) {
    if (wait instanceof Wait.ForKey key) {
      return "key \""
          + key.key()
          + "\", "
          + (key.job() == waiting ? "next in turn" : "held by job " + key.job());
    }
    if (wait instanceof Wait.ForJob job) {
      return "job " + job.job();
    }
    if (wait instanceof Wait.ForSignal signal) {
      return "signal \"" + signal.name() + "\"";
    }
    return "the failure of workflow " + ((Wait.ForFailure) wait).workflow();
  }
}
