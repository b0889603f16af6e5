package dev.catbird.testing;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.runtime.Internals;
import dev.catbird.internal.store.Inventory;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * A {@link Catbird} for one test, on a real database. Nothing runs and no time passes until the
 * test says so; then handlers run on the test's thread, one at a time, through a runtime's own
 * code. Its assertions cover jobs in any state. It is meant for one thread.
 */
public final class TestKit extends Additions implements AutoCloseable {
  private final TestSchema schema;
  private final Catbird catbird;
  private final boolean ownsBoth;
  private final Runner runner;
  private boolean closed;

  private TestKit(TestSchema schema, Catbird catbird, boolean ownsBoth) {
    super(Internals.installationOf(catbird).payloads());
    this.schema = schema;
    this.catbird = catbird;
    this.ownsBoth = ownsBoth;
    this.runner = new Runner(schema.clock());
  }

  /** A kit with a new schema and a Catbird of its own. Closing it drops the schema. */
  public static TestKit create(DataSource dataSource) {
    return create(dataSource, builder -> {});
  }

  /**
   * As {@link #create(DataSource)}, with your settings, such as a codec. A schema that they name is
   * replaced by the kit's.
   */
  public static TestKit create(DataSource dataSource, Consumer<Catbird.Builder> settings) {
    Catbird.Builder builder = Catbird.builder(dataSource);
    Require.present("The settings", settings).accept(builder);
    TestSchema schema = TestSchema.createFor(builder);
    return new TestKit(schema, builder.build(), true);
  }

  /**
   * A kit for a Catbird that your application has built. Closing it closes neither argument.
   *
   * @throws IllegalArgumentException unless that was built {@code withSchema(schema.name())}
   */
  public static TestKit on(TestSchema schema, Catbird catbird) {
    Installation installation = Internals.installationOf(Require.present("The Catbird", catbird));
    requireSchema(Require.present("The schema", schema), installation);
    // Pullers remember what they have declared, and the schema may have been emptied since.
    installation.pulls().clear();
    return new TestKit(schema, catbird, false);
  }

  public Catbird catbird() {
    return catbird;
  }

  public TestSchema schema() {
    return schema;
  }

  public TestClock clock() {
    return schema.clock();
  }

  /**
   * Takes the place of {@code runtime.start()}: declares the runtime's job types, subscriptions and
   * schedules, and starts no thread. Each call adds a runtime.
   *
   * @throws IllegalArgumentException if the runtime is for another schema
   */
  public TestKit start(RuntimeBuilder runtime) {
    requireOpen();
    Installation installation = Internals.installationOf(Require.present("The runtime", runtime));
    requireSchema(schema, installation);
    runner.start(installation, Internals.planOf(runtime));
    return this;
  }

  /**
   * How many steps one run may take before it counts as endless: 1,000 by default. A step is one
   * call of a handler, or a turn of the consumers and schedules. This changes the kit.
   */
  public TestKit withMaxSteps(int steps) {
    runner.setMaxSteps(Require.positive("The number of steps", steps));
    return this;
  }

  /**
   * Runs everything that is due, and whatever that makes due, until nothing is. A handler's
   * exception fails its attempt as in a runtime, and is in the report.
   *
   * @throws AssertionError if the work does not end, or a handler, consumer or hook threw one
   * @throws IllegalStateException before {@link #start}, or inside a transaction that the Catbird
   *     joins, whose jobs no runtime could see
   */
  public RunReport runDue() {
    return advance(Duration.ZERO);
  }

  /**
   * Lets time pass as it would with a runtime running: does {@link #runDue} now, at every moment on
   * the way at which something falls due, and at the end.
   */
  public RunReport advance(Duration time) {
    Require.notNegative("The time to advance by", time);
    requireRunnable();
    return runner.runUntil(clock().instant().plus(time));
  }

  /**
   * As {@link #advance}, up to this time.
   *
   * @throws IllegalArgumentException if it has passed
   */
  public RunReport advanceTo(Instant time) {
    Require.time("The time", time);
    requireRunnable();
    Instant now = clock().instant();
    if (time.isBefore(now)) {
      throw new IllegalArgumentException(
          "The time %s has passed: the kit's clock reads %s.".formatted(time, now));
    }
    return runner.runUntil(time);
  }

  /** The jobs of this type in the order of {@link #enqueued}, for their states, keys and times. */
  public List<JobStatus> jobs(JobType<?> type) {
    return Internals.sessionsOf(catbird).run(Inventory::jobs).stream()
        .filter(job -> isNamed(type, job.name()))
        .flatMap(job -> catbird.jobStatus(job.id()).stream())
        .toList();
  }

  /** The committed messages whose topics match the pattern, for their keys and headers. */
  public List<Message> messages(String pattern) {
    List<Message> all = new ArrayList<>();
    Page page = catbird.readAfter(catbird.oldestPosition() - 1, 1000, pattern);
    for (; !page.messages().isEmpty(); page = catbird.readAfter(page.position(), 1000, pattern)) {
      all.addAll(page.messages());
    }
    return List.copyOf(all);
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (ownsBoth) {
      try (schema) {
        catbird.close();
      }
    } else {
      runner.close();
    }
  }

  @Override
  List<Added> addedJobs() {
    return Internals.sessionsOf(catbird).run(Inventory::jobs).stream()
        .map(job -> added(job, " (job " + job.id() + ", " + job.state() + ")"))
        .toList();
  }

  @Override
  List<Added> addedMessages() {
    return Internals.sessionsOf(catbird).run(Inventory::messages).stream()
        .map(message -> added(message, ""))
        .toList();
  }

  private Added added(Inventory.Item item, String remark) {
    return new Added(item.name(), item.payload(), remark, payloads);
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This kit has been closed.");
    }
  }

  private void requireRunnable() {
    requireOpen();
    if (!Internals.sessionsOf(catbird).isPool()) {
      throw new IllegalStateException(
          "The kit cannot run jobs inside a transaction: it sees only what is committed, and handlers would join yours. Commit first, or take @Transactional off the test.");
    }
  }

  private static void requireSchema(TestSchema schema, Installation installation) {
    String name = installation.database().schema().name();
    if (!name.equals(schema.name())) {
      throw new IllegalArgumentException(
          "That Catbird uses schema \"%s\", which the test kit did not create for it. Build it withSchema(\"%s\")."
              .formatted(name, schema.name()));
    }
  }
}
