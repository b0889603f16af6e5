package dev.catbird;

import dev.catbird.codec.Json;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Enqueuer;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.JobChanges;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.JobTypes;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.worker.Attempt;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Everything that can be part of a transaction. On a {@link Catbird} each call is a transaction of
 * its own; on {@link Catbird#on} it is part of yours, which Catbird never commits or rolls back.
 *
 * <p>Every method may throw {@link DatabaseException}, and {@link SchemaException} if the schema
 * has not been migrated. A bad argument is refused before anything is written.
 */
public class Operations {
  private final Installation installation;
  private final Sessions sessions;

  Operations(Installation installation, Sessions sessions) {
    this.installation = installation;
    this.sessions = sessions;
  }

  /** Enqueues a job with no options: {@code enqueue(type.job(payload))}. */
  public <T> Enqueued enqueue(JobType<T> type, T payload) {
    return enqueue(Require.present("The job type", type).job(payload));
  }

  /**
   * Enqueues a job. If an open transaction holds its deduplication key, this waits for that
   * transaction's end.
   *
   * @throws IllegalArgumentException if the payload cannot be encoded or is past the size limit
   */
  public Enqueued enqueue(NewJob<?> job) {
    return enqueueAll(List.of(Require.present("The job", job))).get(0);
  }

  /**
   * Enqueues all of the jobs or none, and answers in their order. They may be of any types.
   *
   * @throws IllegalArgumentException if a payload cannot be encoded or is past the size limit
   */
  public List<Enqueued> enqueueAll(Collection<? extends NewJob<?>> jobs) {
    return Enqueuer.enqueue(installation, sessions, Require.present("The list of jobs", jobs));
  }

  /**
   * Looks up a job type that some runtime has handled, for a caller who knows only its name and has
   * the payload as JSON.
   *
   * @throws NotFoundException if no runtime has ever started with a handler for it
   */
  public JobType<Json> jobType(String name) {
    Require.name("A job type's name", name);
    return sessions
        .run(session -> JobTypes.queueOf(session, name))
        .map(queue -> Queue.named(queue).jobType(name, Json.class))
        .orElseThrow(
            () ->
                new NotFoundException(
                    "No runtime has handled a job type \"%s\" yet. Check the name, or name its queue: Queue.named(queue).jobType(name, Json.class)."
                        .formatted(name)));
  }

  /**
   * Completes a job in this transaction, from inside its handler. If the handler returns and the
   * transaction has not committed, the attempt has failed.
   *
   * @throws ClaimLostException if the job is no longer the handler's own
   * @throws IllegalStateException outside a transaction of yours
   */
  public void complete(Job<?> job) {
    if (!(Require.present("The job", job) instanceof Attempt<?> attempt)) {
      throw new IllegalArgumentException(
          "Only a job that a runtime gave a handler can be completed.");
    }
    if (sessions.commitsAtOnce()) {
      throw new IllegalStateException(
          "complete needs an open transaction: call catbird.on(tx).complete(job) on a connection"
              + " with auto-commit off. Without one, return from the handler to complete the job.");
    }
    sessions.perform(session -> attempt.complete(session, false));
  }

  /** Where a job stands; empty if there is no such job, or retention has removed it. */
  public Optional<JobStatus> jobStatus(long id) {
    return sessions.run(session -> JobStatuses.read(session, id));
  }

  /**
   * Makes a job that failed, was cancelled or expired due now, with a full set of attempts. Its
   * earlier errors are kept.
   *
   * @return false if the job has completed or has not ended, and so nothing was changed
   * @throws NotFoundException if there is no such job
   */
  public boolean retryJob(long id) {
    return sessions.run(session -> JobChanges.retry(session, id)) || refused(id);
  }

  private boolean refused(long id) {
    if (jobStatus(id).isEmpty()) {
      throw new NotFoundException("There is no job " + id + ", or retention has removed it.");
    }
    return false;
  }
}
