package dev.catbird.internal.stream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.error.ClaimLostException;
import dev.catbird.error.HandlerTimeoutException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.loop.Call;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.report.ErrorText;
import dev.catbird.internal.report.Listeners;
import dev.catbird.internal.report.SafeLog;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Heartbeats;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.StreamReads;
import dev.catbird.internal.store.Subscriptions;
import dev.catbird.job.JobInterceptor;
import dev.catbird.stream.Subscription;
import dev.catbird.stream.internal.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** One subscription in one runtime: waits for its turn, then reads, delivers and acknowledges. */
final class ConsumerLoop implements Leaseholder {
  private static final Logger LOG = LoggerFactory.getLogger("dev.catbird.subscriptions");
  private static final long SLOWEST_CHECK = MILLISECONDS.toNanos(1000);

  /** Jobs are made without reading a payload, so more at a time. */
  private static final int JOBS_PER_BATCH = 5000;

  private final Installation installation;
  private final Database database;
  private final Subscription subscription;
  private final Patterns patterns;
  private final Delivery delivery;
  private final List<JobInterceptor> interceptors;
  private final Listeners listeners;
  private final Supervisor supervisor;
  private final Loop loop;
  private final long checkInterval;
  private final int largestBatch;
  private volatile Lease lease = new Lease(0);
  private volatile @Nullable Call<RuntimeException> call;
  private volatile @Nullable Call<RuntimeException> abandoned;
  private volatile long streamEnd;
  private volatile @Nullable Sighting sighting;

  private @Nullable Hold hold;
  private long nextCheck;
  private boolean checkNext = true;
  private long retryAt;
  private int batchSize;

  /** The cursor while it is ours. {@code scanned} runs ahead over messages that do not match. */
  private record Hold(Lease lease, long stored, long scanned, int failures) {}

  private record Sighting(Hint.Cursor cursor, long at) {}

  ConsumerLoop(
      Installation installation,
      Subscribed subscribed,
      List<JobInterceptor> interceptors,
      Supervisor supervisor,
      Listeners listeners) {
    this.installation = installation;
    this.database = installation.database().impatient(Duration.ofSeconds(30));
    this.subscription = subscribed.subscription();
    this.patterns = Patterns.of(subscription.patterns());
    this.delivery = subscribed.delivery();
    this.interceptors = interceptors;
    this.listeners = listeners;
    this.supervisor = supervisor;
    this.nextCheck = supervisor.nanoTime();
    this.retryAt = nextCheck;
    this.loop = supervisor.loop("consumer of " + subscription.name(), this::step);
    this.checkInterval = Math.min(SLOWEST_CHECK, subscription.claimDuration().toNanos() / 5);
    this.largestBatch =
        delivery instanceof Delivery.Jobs ? JOBS_PER_BATCH : subscription.batchSize();
    this.batchSize = largestBatch;
  }

  Loop loop() {
    return loop;
  }

  /** Makes the cursor if this is the first time that its name is seen. */
  void subscribe() {
    Database patient = installation.database();
    if (!patient.run(session -> Subscriptions.exists(session, subscription))) {
      if (!subscription.startsFromOldest()) {
        new Reader(installation, patient).catchUp();
      }
      patient.atomically(session -> Subscriptions.create(session, subscription));
    }
  }

  void streamEndsAt(long last) {
    if (last != streamEnd) {
      streamEnd = last;
      loop.wake();
    }
  }

  void seen(Hint.Cursor cursor) {
    if (cursor.subscription().equals(subscription.name())) {
      sighting = new Sighting(cursor, supervisor.nanoTime());
    }
  }

  /** By hand: looks at the cursor and takes one step. Says whether that changed anything. */
  boolean turn(long last) {
    Hold before = hold;
    streamEnd = last;
    checkNext = true;
    step();
    return !Objects.equals(before, hold);
  }

  /** What is left of the backoff after a failure. */
  Optional<Duration> untilRetry() {
    long left = retryAt - supervisor.nanoTime();
    return left > 0 ? Optional.of(Duration.ofNanos(left)) : Optional.empty();
  }

  void interrupt() {
    stop(call, new HoldLost());
  }

  /** Stops a call that has run too long, and lets another process go on if it does not return. */
  void patrol(long now) {
    Call<RuntimeException> current = call;
    if (current != null && now - current.startedAt() > subscription.timeout().toNanos()) {
      stop(
          current,
          new HandlerTimeoutException(
              "%s ran past its timeout of %s. Raise it with withTimeout."
                  .formatted(subscription, subscription.timeout())));
    }
    if (current != null && current.isStuck(now) && current.abandon()) {
      abandoned = current;
      LOG.warn(
          "The consumer of {} ignores its interrupt. Another process may take over.", subscription);
    }
  }

  boolean isStuck() {
    Call<RuntimeException> current = call;
    return current != null && current.equals(abandoned);
  }

  @Override
  public Heartbeats.Terms terms() {
    return new Heartbeats.Terms(null, subscription.claimDuration());
  }

  @Override
  public Lease lease() {
    return lease;
  }

  @Override
  public void leased(Lease next) {
    lease = next;
  }

  @Override
  public boolean wantsLease() {
    return !isStuck();
  }

  @Override
  public void lapsed() {
    interrupt();
  }

  @Override
  public boolean ownsNothing() {
    return true;
  }

  @Override
  public String toString() {
    return subscription.toString();
  }

  private static void stop(@Nullable Call<RuntimeException> current, RuntimeException reason) {
    if (current != null && current.stop(reason)) {
      current.interrupt();
    }
  }

  private long step() {
    Sighting seen = sighting;
    if (seen != null && seen.at() + checkInterval - nextCheck > 0 && isAsKnown(seen.cursor())) {
      nextCheck = seen.at() + checkInterval;
    }
    if (checkNext || supervisor.nanoTime() - nextCheck >= 0) {
      check();
    }
    Hold held = hold;
    long now = supervisor.nanoTime();
    if (held == null || held.lease().isLapsed() || held.scanned() >= streamEnd) {
      return checkNext ? 0 : nextCheck - now;
    }
    if (retryAt - now > 0) {
      return Math.min(retryAt - now, nextCheck - now);
    }
    StreamReads.Scan scan;
    try {
      scan =
          StreamReads.read(
              database, held.scanned(), batchSize, patterns, !(delivery instanceof Delivery.Jobs));
    } catch (PositionExpiredException e) {
      failed(held, e);
      return 0;
    }
    if (scan.found().isEmpty()) {
      hold = new Hold(held.lease(), held.stored(), scan.position(), held.failures());
      return scan.position() >= streamEnd ? 0 : nextCheck - supervisor.nanoTime();
    }
    deliver(held, scan);
    return 0;
  }

  /** Whether a check would have had nothing to do. The scout's look then stands for one. */
  private boolean isAsKnown(Hint.Cursor cursor) {
    Hold held = hold;
    if (held == null) {
      return cursor.holder() != 0 && cursor.holder() != lease.workerId();
    }
    return cursor.holder() == held.lease().workerId()
        && cursor.position() == held.stored()
        && held.scanned() == held.stored()
        && held.failures() == 0;
  }

  /** Takes the subscription if it is free, and notices if it was moved or lost. */
  private void check() {
    Hold before = hold;
    hold = null;
    checkNext = true;
    Lease current = lease;
    Optional<Subscriptions.State> state =
        database.run(session -> Subscriptions.hold(session, subscription, current.workerId()));
    if (state.isEmpty()) {
      subscribe();
      return;
    }
    checkNext = false;
    nextCheck = supervisor.nanoTime() + checkInterval;
    if (!state.get().held()) {
      return;
    }
    long position = state.get().position();
    if (before == null || before.stored() != position) {
      retryAt = before == null ? retryAt : supervisor.nanoTime();
    } else if (before.scanned() > position) {
      // Written only now and then, but written: a cursor that stood still would hold retention
      // back.
      if (!acknowledged(
          session ->
              Subscriptions.acknowledge(
                  session,
                  subscription.name(),
                  current.workerId(),
                  before.stored(),
                  before.scanned()))) {
        return;
      }
      position = before.scanned();
    }
    hold = new Hold(current, position, position, state.get().failures());
  }

  private boolean acknowledged(Consumer<Session> acknowledge) {
    try {
      database.perform(acknowledge);
      return true;
    } catch (ClaimLostException e) {
      return false;
    }
  }

  private void deliver(Hold held, StreamReads.Scan scan) {
    Call<RuntimeException> current = new Call<>();
    current.begin(System.nanoTime());
    call = current;
    Throwable error = null;
    try {
      MDC.put("catbird.subscription", subscription.name());
      delivery.deliverThrough(
          interceptors, new Batch(installation, scan, subscription, held, current));
    } catch (Throwable e) {
      error = Objects.requireNonNullElse(current.stoppedBy(), e);
    } finally {
      call = null;
      current.end();
      Thread.interrupted();
      MDC.clear();
    }
    if (error == null) {
      hold = new Hold(held.lease(), scan.position(), scan.position(), 0);
      batchSize = Math.min(largestBatch, 2 * batchSize);
      Duration took = Duration.ofNanos(System.nanoTime() - current.startedAt());
      listeners.tell(listener -> listener.onConsumed(subscription, scan.found().size(), took));
    } else if (error instanceof HoldLost) {
      hold = null;
      checkNext = true;
    } else {
      // Smaller batches get the messages before a bad one through, and leave the cursor right at
      // it.
      batchSize = Math.max(1, scan.found().size() / 4);
      failed(held, error);
    }
  }

  private void failed(Hold held, Throwable error) {
    Duration backoff = Subscribed.backoff(subscription).delayAfter(held.failures() + 1);
    retryAt = supervisor.nanoTime() + backoff.toNanos();
    // The acknowledgement may have committed all the same, so the cursor is read again.
    hold = new Hold(held.lease(), held.stored(), held.stored(), held.failures());
    checkNext = true;
    SafeLog.withCause(LOG.atWarn(), error).log(
        "{} failed after position {}, and tries again in {} ms.",
        subscription,
        held.scanned(),
        backoff.toMillis());
    listeners.tell(listener -> listener.onConsumerFailed(subscription, error));
    listeners.error("consumer of " + subscription.name(), error);
    database.perform(
        session ->
            Subscriptions.fail(
                session, subscription.name(), held.lease().workerId(), ErrorText.of(error)));
  }

  /** Ends a call that is no failure of the consumer's. No consumer can throw it by itself. */
  private static final class HoldLost extends RuntimeException {}

  private record Batch(
      Installation installation,
      StreamReads.Scan scan,
      Subscription subscription,
      Hold hold,
      Call<RuntimeException> call)
      implements Delivery.Batch {
    @Override
    public void acknowledge(Session session) {
      RuntimeException reason = call.stoppedBy();
      if (reason != null) {
        throw reason;
      }
      try {
        Subscriptions.acknowledge(
            session, subscription.name(), hold.lease().workerId(), hold.stored(), scan.position());
      } catch (ClaimLostException e) {
        throw new HoldLost();
      }
    }

    @Override
    public void onAbandon(Runnable tearDown) {
      call.onAbandon(tearDown);
    }
  }
}
