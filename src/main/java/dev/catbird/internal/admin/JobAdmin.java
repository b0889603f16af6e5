package dev.catbird.internal.admin;

import dev.catbird.codec.Json;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Registry;
import dev.catbird.internal.client.StoredContent;
import dev.catbird.internal.store.JobChanges;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.JobTypes;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.worker.Completable;
import dev.catbird.internal.workflow.Resolving;
import dev.catbird.job.Job;
import dev.catbird.job.JobContent;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import java.util.List;
import java.util.Optional;

/** What callers ask of one job or job type, on the pool or in their transaction. */
public record JobAdmin(Installation installation, Sessions sessions) {
  public JobType<Json> type(String name) {
    Require.name("A job type's name", name);
    return sessions
        .run(session -> JobTypes.find(session, name))
        .map(type -> type.declare(Json.class))
        .orElseThrow(
            () ->
                new NotFoundException(
                    "No runtime has handled a job type \"%s\" yet. Check the name, or name its queue: Queue.named(queue).jobType(name, Json.class)."
                        .formatted(name)));
  }

  public void declare(JobType<?>... types) {
    for (JobType<?> type : Require.present("The list of job types", types)) {
      Require.present("A job type", type);
    }
    Registry.declareTypes(sessions, List.of(types));
  }

  public void complete(Job<?> job) {
    if (!(Require.present("The job", job) instanceof Completable attempt)) {
      throw new IllegalArgumentException(
          "Only a job that a runtime gave a handler can be completed.");
    }
    if (sessions.commitsAtOnce()) {
      throw new IllegalStateException(
          "complete needs an open transaction: call catbird.on(tx).complete(job) on a connection"
              + " with auto-commit off. Without one, return from the handler to complete the job.");
    }
    attempt.complete(sessions);
  }

  public Optional<JobStatus> status(long id) {
    return sessions
        .run(session -> JobStatuses.read(session, installation.payloads(), List.of(id)))
        .stream()
        .findFirst();
  }

  public Optional<JobContent> content(long id) {
    return sessions
        .run(session -> JobStatuses.body(session, id))
        .map(body -> new StoredContent(id, body, installation.payloads()));
  }

  public boolean retry(long id) {
    return sessions.atomically(session -> JobChanges.retry(session, id)) || refused(id);
  }

  public boolean cancel(long id) {
    if (!sessions.run(session -> JobChanges.cancel(session, id))) {
      return refused(id);
    }
    Resolving.onTheSpot(installation, sessions);
    return true;
  }

  private boolean refused(long id) {
    if (status(id).isEmpty()) {
      throw new NotFoundException("There is no job " + id + ", or retention has removed it.");
    }
    return false;
  }
}
