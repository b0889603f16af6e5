package dev.catbird;

import dev.catbird.codec.Json;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.admin.FilteredJobs;
import dev.catbird.internal.admin.JobAdmin;
import dev.catbird.internal.admin.QueueAdmin;
import dev.catbird.internal.admin.WorkflowAdmin;
import dev.catbird.internal.client.Enqueuer;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.schedule.ScheduleAdmin;
import dev.catbird.internal.store.Cursors;
import dev.catbird.internal.store.Positions;
import dev.catbird.internal.store.Processes;
import dev.catbird.internal.store.Schedules;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.stream.NamedCursor;
import dev.catbird.internal.stream.Publisher;
import dev.catbird.internal.stream.Reader;
import dev.catbird.internal.worker.JobPuller;
import dev.catbird.job.Enqueued;
import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.Job;
import dev.catbird.job.JobContent;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Jobs;
import dev.catbird.job.Limits;
import dev.catbird.job.NewJob;
import dev.catbird.job.ProcessStatus;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.job.Signal;
import dev.catbird.job.SignalResult;
import dev.catbird.job.Throughput;
import dev.catbird.job.WorkflowPage;
import dev.catbird.job.WorkflowSelection;
import dev.catbird.job.WorkflowStatus;
import dev.catbird.job.WorkflowSummary;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.stream.Published;
import dev.catbird.stream.internal.Patterns;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Everything that can be part of a transaction. On a {@link Catbird} each call is a transaction of
 * its own; on {@link Catbird#on} it is part of yours, which Catbird never commits or rolls back. Of
 * a {@link Queue} that is passed here, only the name matters.
 *
 * <p>Every method may throw {@link DatabaseException}, and {@link SchemaException} if the schema
 * has not been migrated. A bad argument is refused before anything is written.
 */
public class Operations {
  private final Installation installation;
  private final Sessions sessions;
  private final Reader reader;
  private final ScheduleAdmin schedules;
  private final JobAdmin jobs;
  private final QueueAdmin queues;
  private final WorkflowAdmin workflows;

  Operations(Installation installation, Sessions sessions) {
    this.installation = installation;
    this.sessions = sessions;
    this.jobs = new JobAdmin(installation, sessions);
    this.workflows = new WorkflowAdmin(installation, sessions);
    this.queues = new QueueAdmin(installation, sessions);
    this.schedules = new ScheduleAdmin(installation, sessions);
    this.reader = new Reader(installation, sessions);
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
   * Looks up a job type that has been declared, for a caller who knows only its name and has the
   * payload as JSON.
   *
   * @throws NotFoundException if no runtime, puller or {@link #declare} has ever declared it
   */
  public JobType<Json> jobType(String name) {
    return jobs.type(name);
  }

  /**
   * Completes a job in this transaction, from inside its handler. If the handler returns and the
   * transaction has not committed, the attempt has failed.
   *
   * @throws ClaimLostException if the job is no longer the handler's own
   * @throws IllegalStateException outside a transaction of yours
   */
  public void complete(Job<?> job) {
    jobs.complete(job);
  }

  /** Where a job stands; empty if there is no such job, or retention has removed it. */
  public Optional<JobStatus> jobStatus(long id) {
    return jobs.status(id);
  }

  /**
   * A job's payload and headers, which a status leaves out for their size; empty if it is gone or
   * was dropped.
   */
  public Optional<JobContent> jobContent(long id) {
    return jobs.content(id);
  }

  /**
   * Makes a job that failed, was cancelled or expired due now, with a full set of attempts. Its
   * earlier errors are kept, and the jobs that its ending had ended wait for it again, with their
   * due times. None of them expires any more.
   *
   * @return false if the job has completed or has not ended, or its workflow has other jobs and was
   *     cancelled or compensated, and so nothing was changed
   * @throws NotFoundException if there is no such job
   */
  public boolean retryJob(long id) {
    return jobs.retry(id);
  }

  /**
   * Cancels a job. One that has not started ends at once, and so does a {@code FAILED} one, which
   * frees its ordering key. For a running job this is a request: its handler is interrupted, in
   * whichever process, and the job ends when that returns, unless it has completed first.
   *
   * @return false if the job has completed, expired or been cancelled, and so nothing was changed
   * @throws NotFoundException if there is no such job
   */
  public boolean cancelJob(long id) {
    return jobs.cancel(id);
  }

  /**
   * Stores job types and their queues' limits, as a runtime does when it starts, so that SQL and
   * {@link #jobType} know them. A queue without limits leaves the stored ones as they are.
   */
  public void declare(JobType<?>... types) {
    jobs.declare(types);
  }

  /** Claims and settles jobs of this type without a runtime. */
  public <T> Puller<T> pull(JobType<T> type) {
    return new JobPuller<>(installation, sessions, Require.present("The job type", type));
  }

  /** The jobs that a filter matches, to list, count, retry, reschedule, cancel or purge. */
  public Jobs jobs(JobFilter filter) {
    return new FilteredJobs(installation, sessions, Require.present("The filter", filter));
  }

  /** Every queue that has jobs or has been declared, by name. */
  public List<QueueStatus> queues() {
    return queues.list();
  }

  /** Where the queue of this name stands. One that is not known has no jobs, pause or limits. */
  public QueueStatus queueStatus(Queue queue) {
    return queues.status(queue);
  }

  /**
   * Counts each queue's completed jobs, failed jobs and failed attempts in steps of time, backwards
   * from {@code until}.
   *
   * @param limit counting stops once it has read this many jobs of one type and state, or this many
   *     errors, which bounds its cost; the answer says how far back it got
   */
  public Throughput throughput(Instant from, Instant until, Duration step, int limit) {
    return queues.throughput(from, until, step, limit);
  }

  /** The processes that have a runtime, by name. Pullers are not listed. */
  public List<ProcessStatus> processes() {
    return sessions.run(Processes::list);
  }

  /** The database's time, which decides what is due. */
  public Instant now() {
    return sessions.run(Schedules::now);
  }

  /** Stops all claims on a queue, across restarts. Running jobs go on. False if it was paused. */
  public boolean pause(Queue queue) {
    return queues.setPaused(queue, true);
  }

  /** Lets a paused queue's jobs be claimed again. False if it was not paused. */
  public boolean resume(Queue queue) {
    return queues.setPaused(queue, false);
  }

  /** Replaces all of a queue's declared limits, in every process and across restarts. */
  public void setLimits(Queue queue, Limits limits) {
    queues.override(queue, Require.present("The limits", limits));
  }

  /** Goes back to a queue's declared limits. False if none had been set. */
  public boolean resetLimits(Queue queue) {
    return queues.override(queue, null);
  }

  /**
   * {@linkplain Jobs#purge Purges} a queue's jobs, forgets its pause, limits and types, and says
   * how many jobs went. Stop its runtimes first.
   */
  public long dropQueue(Queue queue) {
    return queues.drop(queue);
  }

  /** Enqueues a graph of jobs as one workflow: all of them or none. */
  public EnqueuedGraph enqueueGraph(JobGraph graph) {
    return Enqueuer.enqueue(installation, sessions, Require.present("The graph", graph));
  }

  /**
   * Sends a workflow a signal, which is kept if the job that waits for it does not exist yet. The
   * first wins; the answer tells any other sender so.
   */
  public <T> SignalResult signal(long workflow, Signal<T> signal, T value) {
    return workflows.signal(workflow, signal, value);
  }

  /** Where a workflow and each of its jobs stand; empty if no workflow has this id. */
  public Optional<WorkflowStatus> workflowStatus(long id) {
    return workflows.status(id);
  }

  /** A workflow's jobs counted by type and state, for one that may be too large to read whole. */
  public Optional<WorkflowSummary> workflowSummary(long id) {
    return workflows.summary(id);
  }

  /** The first page, of 1 to 1,000 workflows. */
  public WorkflowPage workflows(WorkflowSelection selection, int limit) {
    return workflows.list(selection, limit, null);
  }

  /** The page after the one that gave this key. */
  public WorkflowPage workflows(WorkflowSelection selection, int limit, String after) {
    return workflows.list(selection, limit, Require.present("The key", after));
  }

  /**
   * Cancels each job of a workflow as {@link #cancelJob} does, also those that are being added at
   * this moment. Its compensations then run.
   *
   * @return false if it has ended or is compensating, and so nothing was changed
   * @throws NotFoundException if no workflow has this id
   */
  public boolean cancelWorkflow(long id) {
    return workflows.cancel(id);
  }

  /**
   * Stores a schedule that every runtime ticks, or replaces the one of its name. A pause is kept,
   * and so is the next tick unless the timing has changed.
   */
  public void saveSchedule(Schedule schedule) {
    schedules.save(List.of(Require.present("The schedule", schedule)), false);
  }

  /** All stored schedules, by name. */
  public List<ScheduleStatus> schedules() {
    return schedules.list();
  }

  /**
   * Stops a schedule's ticks, in all processes and across restarts.
   *
   * @return false if it was paused already
   * @throws NotFoundException if there is none of this name
   */
  public boolean pauseSchedule(String name) {
    return schedules.setPaused(name, true);
  }

  /**
   * Lets a schedule tick again, from its next tick after now.
   *
   * @return false if it was not paused
   * @throws NotFoundException if there is none of this name
   */
  public boolean resumeSchedule(String name) {
    return schedules.setPaused(name, false);
  }

  /**
   * Enqueues a schedule's job now, whatever its policies and even if it is paused. Its next tick
   * stays.
   *
   * @throws NotFoundException if there is none of this name
   */
  public Enqueued runScheduleNow(String name) {
    return schedules.runNow(name);
  }

  /**
   * Removes a schedule, and leaves the jobs that it has made. One that is declared in code returns
   * when a runtime next starts.
   *
   * @return false if there was none of this name
   */
  public boolean deleteSchedule(String name) {
    return schedules.delete(name);
  }

  /** Publishes a message with no options: {@code publish(NewMessage.of(topic, payload))}. */
  public Published publish(String topic, Object payload) {
    return publish(NewMessage.of(topic, payload));
  }

  /**
   * Publishes a message. It gets its position after the commit.
   *
   * @throws IllegalArgumentException if the payload cannot be encoded or is past the size limit
   */
  public Published publish(NewMessage message) {
    return publishAll(List.of(Require.present("The message", message))).get(0);
  }

  /** Publishes all of the messages or none, in their order, and answers in that order. */
  public List<Published> publishAll(Collection<NewMessage> messages) {
    return Publisher.publish(
        installation, sessions, Require.present("The list of messages", messages));
  }

  /**
   * Reads the messages after a position, where 0 is the stream's beginning. It needs no runtime.
   *
   * @param limit 1 to 10,000; a page also ends once it holds 8 MiB
   * @param patterns up to 100, in which {@code *} is one segment and a final {@code #} is zero or
   *     more; none means every topic
   * @throws PositionExpiredException if retention has removed messages after that position
   * @throws IllegalArgumentException if the position lies beyond the end of the stream, as after a
   *     restore from a backup
   */
  public Page readAfter(long position, int limit, String... patterns) {
    return reader.read(position, limit, Patterns.of(patterns));
  }

  /** The position of the newest message, or 0 if none was ever published. */
  public long lastPosition() {
    return reader.lastPosition();
  }

  /** The position of the oldest message that is kept, or that the next one will have. */
  public long oldestPosition() {
    return sessions.run(Positions::prunedThrough) + 1;
  }

  /** The cursor of this name, reading these patterns. It is stored once it is acknowledged. */
  public Cursor cursor(String name, String... patterns) {
    return new NamedCursor(reader, cursorName(name), Patterns.of(patterns));
  }

  /** All cursors and subscriptions, by name. */
  public List<CursorStatus> cursors() {
    reader.catchUp();
    return sessions.run(Cursors::list);
  }

  /**
   * Moves a cursor or subscription, back to replay or forward to skip: it goes on after this
   * position. A running consumer follows within a second.
   *
   * @throws NotFoundException if there is none of this name
   * @throws PositionExpiredException if retention has removed messages after that position
   */
  public void moveCursor(String name, long position) {
    Require.position(position);
    NamedCursor.move(reader, cursorName(name), session -> position);
  }

  /**
   * Moves a cursor or subscription to just before the first kept message published at or after a
   * time.
   *
   * @throws NotFoundException if there is none of this name
   */
  public void moveCursor(String name, Instant time) {
    Require.time("The time", time);
    NamedCursor.move(reader, cursorName(name), session -> Positions.before(session, time));
  }

  /**
   * Deletes a cursor or subscription, which then no longer holds retention back.
   *
   * @return false if there was none of this name
   * @throws IllegalStateException if a runtime holds the subscription
   */
  public boolean deleteCursor(String name) {
    cursorName(name);
    return sessions.run(session -> Cursors.delete(session, name));
  }

  private static String cursorName(String name) {
    return Require.name("A cursor's name", name);
  }
}
