package dev.catbird;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.runtime.Engine;
import dev.catbird.internal.runtime.Plan;
import dev.catbird.internal.stream.Delivery;
import dev.catbird.internal.stream.Subscribed;
import dev.catbird.internal.worker.BatchInTransaction;
import dev.catbird.internal.worker.InFrameworkTransaction;
import dev.catbird.internal.worker.InTransaction;
import dev.catbird.internal.worker.Settings;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.FailureHook;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.RuntimeListener;
import dev.catbird.job.Schedule;
import dev.catbird.job.TransactionRunner;
import dev.catbird.job.TransactionalBatchHandler;
import dev.catbird.job.TransactionalJobHandler;
import dev.catbird.stream.MessageHandler;
import dev.catbird.stream.MessagesHandler;
import dev.catbird.stream.Subscription;
import dev.catbird.stream.TransactionalMessageHandler;
import dev.catbird.stream.TransactionalMessagesHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Describes a runtime, from {@link Catbird#runtime()}. Each method changes this builder and returns
 * it, so it is not thread-safe.
 */
public final class RuntimeBuilder {
  private final Installation installation;
  private final Runtimes runtimes;
  private final Declarations declarations = new Declarations();
  private final List<RuntimeListener> listeners = new ArrayList<>();
  private final List<JobInterceptor> interceptors = new ArrayList<>();
  private Duration grace = Duration.ofSeconds(25);
  private @Nullable ThreadFactory threadFactory;
  private @Nullable DataSource directDataSource;
  private @Nullable Duration streamRetention;

  RuntimeBuilder(Installation installation, Runtimes runtimes) {
    this.installation = installation;
    this.runtimes = runtimes;
  }

  /**
   * Replaces, in this runtime, the settings of the queue that has this one's name. Job types keep
   * the attempts, backoff, timeout and time to live that they were declared with.
   */
  public RuntimeBuilder queue(Queue queue) {
    declarations.override(queue);
    return this;
  }

  /**
   * Runs jobs of this type. Jobs of a type with no handler here are left for other runtimes.
   *
   * @throws IllegalArgumentException if a type of this name has a handler already
   */
  public <T> RuntimeBuilder handle(JobType<T> type, JobHandler<T> handler) {
    Require.present("The handler", handler);
    return handleBatch(type, 1, jobs -> handler.handle(jobs.get(0)));
  }

  /** As {@link #handleBatch(JobType, int, BatchHandler)}, with up to 100 jobs a call. */
  public <T> RuntimeBuilder handleBatch(JobType<T> type, BatchHandler<T> handler) {
    return handleBatch(type, 100, handler);
  }

  /**
   * Runs jobs of this type up to {@code maxSize} at a time, 1,000 at most. A call takes what is due
   * and waits for no more. It counts as one against the queue's concurrency.
   */
  public <T> RuntimeBuilder handleBatch(JobType<T> type, int maxSize, BatchHandler<T> handler) {
    declarations.handle(
        type,
        Require.between("The batch size", maxSize, 1, 1000),
        Require.present("The handler", handler));
    return this;
  }

  /**
   * As {@link #handle}, in a transaction that commits the handler's writes with the job's
   * completion: so they happen exactly once. Each running handler holds a pooled connection.
   */
  public <T> RuntimeBuilder handleInTransaction(
      JobType<T> type, TransactionalJobHandler<T> handler) {
    Require.present("The handler", handler);
    return handle(type, new InTransaction<>(installation.database(), handler));
  }

  /** As {@link #handle}, in a framework's transaction that commits with the job's completion. */
  public <T> RuntimeBuilder handleInTransaction(
      JobType<T> type, TransactionRunner runner, JobHandler<T> handler) {
    Require.present("The handler", handler);
    return handleBatchInTransaction(type, 1, runner, jobs -> handler.handle(jobs.get(0)));
  }

  /**
   * As {@link #handleBatch(JobType, int, BatchHandler)}, in a transaction that commits the
   * handler's writes with the completions. It is rolled back if no job completes.
   */
  public <T> RuntimeBuilder handleBatchInTransaction(
      JobType<T> type, int maxSize, TransactionalBatchHandler<T> handler) {
    Require.present("The handler", handler);
    return handleBatch(type, maxSize, new BatchInTransaction<>(installation.database(), handler));
  }

  /**
   * As {@link #handleBatch(JobType, int, BatchHandler)}, in a framework's transaction that commits
   * the handler's writes with the completions. It is rolled back if no job completes.
   */
  public <T> RuntimeBuilder handleBatchInTransaction(
      JobType<T> type, int maxSize, TransactionRunner runner, BatchHandler<T> handler) {
    Require.present("The transaction runner", runner);
    Require.present("The handler", handler);
    return handleBatch(
        type, maxSize, new InFrameworkTransaction<>(installation.database(), runner, handler));
  }

  /**
   * Calls {@code hook} after a job of this type has become {@code FAILED} in this runtime: when it
   * has run out of attempts, or failed in a way that is not retried. Hooks run one at a time on a
   * thread of their own. A crash can skip one; the failed job is the durable record.
   */
  public <T> RuntimeBuilder onFailure(JobType<T> type, FailureHook<T> hook) {
    declarations.onFailure(type, Require.present("The hook", hook));
    return this;
  }

  /**
   * Delivers a subscription's messages in order, in batches, at least once. Every process may
   * register it: one at a time holds it, and another takes over when that one stops or dies. A
   * batch that throws is tried again after a backoff, in smaller parts, and nothing is skipped.
   *
   * @throws IllegalArgumentException if a subscription of this name is consumed here already
   */
  public RuntimeBuilder consume(Subscription subscription, MessagesHandler handler) {
    declarations.subscribe(
        subscription, new Delivery.Plain(Require.present("The handler", handler)));
    return this;
  }

  /** As {@link #consume}, in a transaction that commits with the cursor: so exactly once. */
  public RuntimeBuilder consumeInTransaction(
      Subscription subscription, TransactionalMessagesHandler handler) {
    declarations.subscribe(
        subscription, new Delivery.Transactional(Require.present("The handler", handler)));
    return this;
  }

  /** As {@link #consume}, in a framework's transaction that commits with the cursor. */
  public RuntimeBuilder consumeInTransaction(
      Subscription subscription, TransactionRunner runner, MessagesHandler handler) {
    declarations.subscribe(
        subscription,
        new Delivery.InFramework(
            Require.present("The transaction runner", runner),
            Require.present("The handler", handler)));
    return this;
  }

  /**
   * Delivers a subscription's messages in parallel, over threads and processes, and in order within
   * a key. Messages without a key have no order. Each is an ordered job on the queue {@code
   * by-key:<name>}, so a slow or failing key holds up only itself.
   */
  public RuntimeBuilder consumeByKey(Subscription subscription, MessageHandler handler) {
    Require.present("The handler", handler);
    return handle(subscribeByKey(subscription), job -> handler.handle(job.message().orElseThrow()));
  }

  /** As {@link #consumeByKey}, each message in a transaction of its own: so exactly once. */
  public RuntimeBuilder consumeByKeyInTransaction(
      Subscription subscription, TransactionalMessageHandler handler) {
    Require.present("The handler", handler);
    return handleInTransaction(
        subscribeByKey(subscription), (job, tx) -> handler.handle(job.message().orElseThrow(), tx));
  }

  /** As {@link #consumeByKey}, each message in a framework's transaction: so exactly once. */
  public RuntimeBuilder consumeByKeyInTransaction(
      Subscription subscription, TransactionRunner runner, MessageHandler handler) {
    Require.present("The handler", handler);
    return handleInTransaction(
        subscribeByKey(subscription), runner, job -> handler.handle(job.message().orElseThrow()));
  }

  /**
   * Makes exactly one job of this type from each of a subscription's messages, with the message's
   * payload. The type's handler may be in any process.
   */
  public RuntimeBuilder trigger(Subscription subscription, JobType<?> type) {
    declarations.subscribe(
        subscription, new Delivery.Jobs(Require.present("The job type", type), false));
    return this;
  }

  /**
   * Declares a schedule, replacing a stored one of its name; a pause is kept. It ticks while any
   * runtime that declares it is running, so one that is taken out of the code stops with the
   * deploy, and stays listed until it is deleted.
   */
  public RuntimeBuilder schedule(Schedule schedule) {
    declarations.schedule(schedule);
    return this;
  }

  /**
   * Has this runtime remove messages of this age that every subscription has read. By default
   * messages are kept for ever.
   */
  public RuntimeBuilder withStreamRetention(Duration age) {
    this.streamRetention = Require.notNegative("The stream's retention", age);
    return this;
  }

  /** Adds a listener. */
  public RuntimeBuilder withListener(RuntimeListener listener) {
    listeners.add(Require.present("The listener", listener));
    return this;
  }

  /** Adds an interceptor, inside those added before it. */
  public RuntimeBuilder withInterceptor(JobInterceptor interceptor) {
    interceptors.add(Require.present("The interceptor", interceptor));
    return this;
  }

  /** Makes the handlers' threads: on Java 21, {@code Thread.ofVirtual().factory()} will do. */
  public RuntimeBuilder withThreadFactory(ThreadFactory threadFactory) {
    this.threadFactory = Require.present("The thread factory", threadFactory);
    return this;
  }

  /** How long {@link CatbirdRuntime#close} waits for running handlers: 25 seconds by default. */
  public RuntimeBuilder withShutdownGrace(Duration grace) {
    this.grace = Require.notNegative("The grace period", grace);
    return this;
  }

  /**
   * Takes the one connection that the runtime keeps from here, and not from the pool. Where the
   * pool goes through PgBouncer, a data source that bypasses it brings wake-ups back.
   */
  public RuntimeBuilder withDirectDataSource(DataSource dataSource) {
    this.directDataSource = Require.present("The data source", dataSource);
    return this;
  }

  /**
   * Starts the runtime.
   *
   * @throws IllegalArgumentException if a queue has two different declarations
   * @throws SchemaException if the schema is missing or of another version
   * @throws CatbirdException if the database cannot be reached, or the pool is too small
   */
  public CatbirdRuntime start() {
    runtimes.requireOpen();
    Engine engine = new Engine(installation, plan());
    Interrupts.unchecked("starting a runtime", engine::start);
    CatbirdRuntime runtime = new CatbirdRuntime(engine, runtimes, grace);
    if (!runtimes.add(runtime)) {
      runtime.close();
      runtimes.requireOpen();
    }
    return runtime;
  }

  private JobType<Void> subscribeByKey(Subscription subscription) {
    JobType<Void> type = Subscribed.byKeyType(Require.present("The subscription", subscription));
    declarations.subscribe(subscription, new Delivery.Jobs(type, true));
    return type;
  }

  Installation installation() {
    return installation;
  }

  Plan plan() {
    return new Plan(
        new Settings(
            declarations.queues(),
            declarations.registrations(),
            List.copyOf(interceptors),
            threadFactory),
        declarations.subscriptions(),
        declarations.schedules(),
        List.copyOf(listeners),
        streamRetention,
        directDataSource);
  }
}
