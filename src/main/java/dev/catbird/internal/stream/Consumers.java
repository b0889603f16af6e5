package dev.catbird.internal.stream;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Sequencer;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.report.Listeners;
import dev.catbird.internal.store.Hint;
import dev.catbird.job.JobInterceptor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A runtime's part in the stream: it keeps the sequencer going, and runs its subscriptions. */
public final class Consumers implements Part, Sequencer.Follower {
  private final Sequencer sequencer;
  private final Reader reader;
  private final Listeners listeners;
  private final List<ConsumerLoop> consumers;

  public Consumers(
      Installation installation,
      List<Subscribed> subscriptions,
      List<JobInterceptor> interceptors,
      Supervisor supervisor,
      Listeners listeners) {
    this.sequencer = installation.sequencer();
    this.reader = new Reader(installation, installation.database());
    this.listeners = listeners;
    this.consumers =
        subscriptions.stream()
            .map(s -> new ConsumerLoop(installation, s, interceptors, supervisor, listeners))
            .toList();
  }

  @Override
  public List<? extends Leaseholder> leaseholders() {
    return consumers;
  }

  @Override
  public List<Loop> loops() {
    return consumers.stream().map(ConsumerLoop::loop).toList();
  }

  @Override
  public void declare() {
    consumers.forEach(ConsumerLoop::subscribe);
  }

  @Override
  public void started() {
    sequencer.follow(this);
  }

  @Override
  public void hint(Hint hint) {
    if (hint == Hint.Other.STREAM) {
      sequencer.nudge();
    } else if (hint instanceof Hint.StreamEnd end) {
      sequencer.seen(end);
    } else if (hint instanceof Hint.Cursor cursor) {
      consumers.forEach(consumer -> consumer.seen(cursor));
    }
  }

  @Override
  public void patrol(long now) {
    consumers.forEach(consumer -> consumer.patrol(now));
  }

  @Override
  public boolean turn() {
    long last = consumers.isEmpty() ? 0 : reader.lastPosition();
    boolean any = false;
    for (ConsumerLoop consumer : consumers) {
      any |= consumer.turn(last);
    }
    return any;
  }

  @Override
  public Optional<Duration> untilDue() {
    return consumers.stream().flatMap(c -> c.untilRetry().stream()).min(Duration::compareTo);
  }

  @Override
  public void stopTaking() {
    loops().forEach(Loop::stop);
  }

  @Override
  public boolean isIdle() {
    return loops().stream().allMatch(Loop::hasEnded);
  }

  @Override
  public boolean windDown() {
    consumers.forEach(ConsumerLoop::interrupt);
    return consumers.stream()
        .allMatch(consumer -> consumer.loop().hasEnded() || consumer.isStuck());
  }

  @Override
  public void close() {
    sequencer.unfollow(this);
  }

  @Override
  public void passed(long previous, long last, @Nullable Set<String> topics) {
    consumers.forEach(consumer -> consumer.streamEndsAt(last));
  }

  /** The scout watches the stream. */
  @Override
  public long patience() {
    return Step.UNTIL_WOKEN;
  }

  @Override
  public void failed(Throwable error) {
    listeners.error("sequencer", error);
  }
}
