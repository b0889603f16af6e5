package dev.catbird;

import dev.catbird.codec.JsonCodec;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.admin.QueueAdmin;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.client.SendInterceptors;
import dev.catbird.internal.runtime.Internals;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.JoiningSessions;
import dev.catbird.internal.store.MigrationScript;
import dev.catbird.internal.store.Migrator;
import dev.catbird.internal.store.Schema;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.Workflows;
import dev.catbird.internal.stream.Reader;
import dev.catbird.internal.stream.WaitingReads;
import dev.catbird.internal.upkeep.Retention;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Queue;
import dev.catbird.job.SendInterceptor;
import dev.catbird.job.Storage;
import dev.catbird.job.WorkflowStatus;
import dev.catbird.stream.Page;
import dev.catbird.stream.internal.Patterns;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One installation of Catbird, reached through a connection pool. It is thread-safe: make one and
 * share it. Its {@link Operations} are each a transaction of their own, unless it was {@linkplain
 * Builder#withCurrentTransaction told how to find} one that is open.
 */
public final class Catbird extends Operations implements AutoCloseable {
  static {
    Internals.install(
        entry ->
            entry instanceof Catbird catbird
                ? catbird.installation
                : ((RuntimeBuilder) entry).installation(),
        builder -> ((RuntimeBuilder) builder).plan(),
        catbird -> ((Catbird) catbird).sessions);
  }

  private final Installation installation;
  private final Sessions sessions;

  /** For waits, which must see what others commit and must not keep a change from them. */
  private final Operations pooled;

  private final Runtimes runtimes = new Runtimes();
  private final WaitingReads waitingReads;

  private Catbird(Installation installation, Sessions sessions) {
    super(installation, sessions);
    this.sessions = sessions;
    this.pooled = new Operations(installation, installation.database());
    this.installation = installation;
    this.waitingReads = new WaitingReads(installation);
  }

  /** A Catbird with the default settings. Nothing is connected to until it is used. */
  public static Catbird create(DataSource dataSource) {
    return builder(dataSource).build();
  }

  /** Starts to describe a Catbird with other settings. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(Require.present("The data source", dataSource));
  }

  /**
   * The operations on your own connection, inside whatever transaction it has. The connection is
   * never committed, rolled back, closed or reconfigured.
   */
  public Operations on(Connection tx) {
    return new Operations(
        installation, installation.database().on(Require.present("The connection", tx)));
  }

  /**
   * Creates the schema, or brings it to this library's version, in one transaction. If several
   * processes call this at once, one does it and the others wait.
   *
   * @throws SchemaException if the schema is newer than this library, or has another storage mode
   */
  public void migrate() {
    new Migrator(installation.database()).up();
  }

  /**
   * Takes the schema back to an earlier version, where 0 is no tables. Stop all runtimes first.
   *
   * @throws SchemaException if that would drop stored jobs or messages; nothing is changed then
   */
  public void migrateDownTo(int version) {
    new Migrator(installation.database()).downTo(version, false);
  }

  /** As {@link #migrateDownTo}, but drops whatever the earlier version cannot hold. */
  public void forceMigrateDownTo(int version) {
    new Migrator(installation.database()).downTo(version, true);
  }

  /** The migrations as plain SQL for this schema, oldest first. It connects to nothing. */
  public List<Migration> migrations() {
    Schema schema = installation.database().schema();
    return MigrationScript.ALL.stream()
        .map(
            s ->
                new Migration(
                    s.version(),
                    s.description(),
                    s.up(schema, schema.storageToCreate()),
                    s.down(schema)))
        .toList();
  }

  /** Starts to describe a runtime, which runs handlers in this process. */
  public RuntimeBuilder runtime() {
    return new RuntimeBuilder(installation, runtimes);
  }

  /** The runtimes that were started from here and have not stopped, oldest first. */
  public List<CatbirdRuntime> runtimes() {
    return runtimes.all();
  }

  /**
   * Waits until a job has reached a final state, in whichever process. A job that is not visible
   * yet, because its transaction is open, is waited for too. No connection is held meanwhile.
   *
   * @throws AwaitTimeoutException if it has not ended in time
   * @throws IllegalStateException if the current transaction enqueued it, and so keeps it from
   *     running
   */
  public JobStatus awaitJob(long id, Duration timeout) {
    requireCommitted(id);
    return installation
        .jobWatch()
        .await(
            id,
            timeout,
            () -> pooled.jobStatus(id).filter(status -> status.state().isFinal()),
            () -> pooled.jobStatus(id).map(JobStatus::state));
  }

  /**
   * Waits until a workflow has reached a final state, compensations included.
   *
   * @throws AwaitTimeoutException if it has not ended in time
   * @throws IllegalStateException if the current transaction enqueued it
   */
  public WorkflowStatus awaitWorkflow(long id, Duration timeout) {
    requireCommitted(id);
    // The state alone is cheap to read, however many jobs there are.
    Supplier<Optional<JobState>> state =
        () -> installation.database().run(session -> Workflows.state(session, id));
    return installation
        .workflowWatch()
        .await(
            id,
            timeout,
            () ->
                state
                    .get()
                    .filter(JobState::isFinal)
                    .flatMap(ended -> pooled.workflowStatus(id))
                    .filter(status -> status.state().isFinal()),
            state);
  }

  /**
   * Pauses a queue everywhere, and waits for its running jobs to end. The pause is committed at
   * once, whatever transaction is current. It also waits for transactions that have claimed jobs,
   * from any queue, and are still open.
   *
   * @throws AwaitTimeoutException if they have not in time; the queue stays paused
   */
  public void pause(Queue queue, Duration wait) {
    Require.notNegative("The wait", wait);
    pooled.pause(queue);
    new QueueAdmin(installation, installation.database()).awaitNoneRunning(queue, wait);
  }

  /**
   * Removes a queue's ended jobs that are past its retention, in small transactions, and says how
   * many. A runtime does this by itself for the queues that it serves.
   */
  public long prune(Queue queue) {
    return Retention.prune(installation.database(), List.of(Require.present("The queue", queue)));
  }

  /**
   * Removes the messages that are at least this old and that every subscription has read, in small
   * transactions, and says how many. Messages that got their positions together go together.
   */
  public long pruneStream(Duration age) {
    Require.notNegative("The age", age);
    new Reader(installation, installation.database()).catchUp();
    return Retention.prune(installation.database(), age);
  }

  /**
   * As {@link #readAfter(long, int, String...)}, but waits for a matching message if there is none.
   * If none comes in time, the page is empty. No connection is held meanwhile.
   */
  public Page readAfter(long position, int limit, Duration wait, String... patterns) {
    return waitingReads.read(position, limit, wait, Patterns.of(patterns));
  }

  /** Closes the runtimes that were started from here, and ends waits. The pool stays open. */
  @Override
  public void close() {
    runtimes.close();
    installation.close();
  }

  private void requireCommitted(long job) {
    // The pool is asked twice, because another transaction may commit the job meanwhile.
    if (!sessions.isPool()
        && pooled.jobStatus(job).isEmpty()
        && jobStatus(job).isPresent()
        && pooled.jobStatus(job).isEmpty()) {
      throw new IllegalStateException(
          "Job %d was enqueued in the current transaction, so it cannot run while this thread waits. Wait for it after the commit."
              .formatted(job));
    }
  }

  /** The settings of a {@link Catbird}. Each method changes this builder and returns it. */
  public static final class Builder {
    private final DataSource dataSource;
    private Schema schema = new Schema("catbird");
    private @Nullable Storage storage;
    private JsonCodec codec = JsonCodec.standard();
    private int maxPayloadSize = 8 << 20;
    private final List<SendInterceptor> interceptors = new ArrayList<>();
    private @Nullable CurrentTransaction currentTransaction;

    private Builder(DataSource dataSource) {
      this.dataSource = dataSource;
    }

    /**
     * The schema that holds Catbird's tables: {@code catbird} by default. The name is taken as it
     * stands, upper case included; it has at most 63 bytes and no {@code $}.
     */
    public Builder withSchema(String name) {
      this.schema = new Schema(name);
      return this;
    }

    /**
     * The storage mode that the schema is created with, and must have: with another, the first use
     * throws {@link SchemaException}. By default a new schema is {@link Storage#LOGGED}, and an
     * existing one may have any mode.
     */
    public Builder withStorage(Storage storage) {
      this.storage = Require.present("The storage mode", storage);
      return this;
    }

    /** How payloads become JSON: {@link JsonCodec#standard()} by default. */
    public Builder withCodec(JsonCodec codec) {
      this.codec = Require.present("The codec", codec);
      return this;
    }

    /** The largest encoded payload, in bytes: 8 MiB by default, 256 MiB at most. */
    public Builder withMaxPayloadSize(int bytes) {
      this.maxPayloadSize = Require.between("The payload limit", bytes, 4, 256 << 20);
      return this;
    }

    /**
     * Has each of the {@link Operations} join the transaction that is open on the calling thread,
     * as {@link Catbird#on} does. Pullers, cursors and {@code Jobs} look for it at each of their
     * calls. Runtimes, migration, pruning and the methods that wait never join it.
     *
     * <p>The transaction of a {@code handleInTransaction} handler is Catbird's own, and is not the
     * current one unless {@code transaction} says so: there, use the job or {@code on(tx)}.
     */
    public Builder withCurrentTransaction(CurrentTransaction transaction) {
      this.currentTransaction = Require.present("The current transaction", transaction);
      return this;
    }

    /** Adds an interceptor of enqueueing and publishing, inside those added before it. */
    public Builder withInterceptor(SendInterceptor interceptor) {
      interceptors.add(Require.present("The interceptor", interceptor));
      return this;
    }

    /** Makes the Catbird. Nothing is connected to until it is used. */
    public Catbird build() {
      Database database = new Database(dataSource, new Schema(schema.name(), storage));
      Payloads payloads = new Payloads(codec, maxPayloadSize, SendInterceptors.of(interceptors));
      return new Catbird(
          new Installation(database, payloads),
          currentTransaction == null
              ? database
              : new JoiningSessions(database, currentTransaction::connection));
    }
  }
}
