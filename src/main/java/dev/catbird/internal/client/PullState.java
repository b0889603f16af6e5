package dev.catbird.internal.client;

import dev.catbird.internal.store.Place;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What pullers of one job type remember between calls. */
public final class PullState {
  /** A look from the head that takes no longer than this is made before every claim. */
  private static final long CHEAP = TimeUnit.MILLISECONDS.toNanos(2);

  private volatile long declaredUntil = System.nanoTime();
  private @Nullable Thread helper;
  private List<Place> lanes = List.of();
  private boolean limited;
  private long surveyAt = System.nanoTime();

  /** Where to claim from, and whether claims take turns. */
  public record View(List<Place> lanes, boolean limited) {}

  public boolean isDeclared() {
    return declaredUntil - System.nanoTime() > 0;
  }

  /** For a while only: another process may drop the queue. */
  public void declared() {
    declaredUntil = System.nanoTime() + TimeUnit.SECONDS.toNanos(10);
  }

  public void dropped() {
    declaredUntil = System.nanoTime();
  }

  /** The thread that works for pullers in transactions: the one that is running, or a new one. */
  public synchronized Thread helper(Supplier<Thread> next) {
    if (helper == null || !helper.isAlive()) {
      helper = next.get();
      helper.start();
    }
    return helper;
  }

  /** The last view, while looking again from the head would take too much of the time. */
  public synchronized Optional<View> recent() {
    return surveyAt - System.nanoTime() > 0
        ? Optional.of(new View(lanes, limited))
        : Optional.empty();
  }

  public synchronized void surveyed(View view, long cost) {
    lanes = view.lanes();
    limited = view.limited();
    surveyAt =
        System.nanoTime() + (cost <= CHEAP ? 0 : Math.min(10 * cost, TimeUnit.SECONDS.toNanos(1)));
  }

  /** The next claim from this view goes on after this place. */
  public synchronized void claimedThrough(Place last) {
    lanes =
        lanes.stream()
            .filter(lane -> lane.priority() <= last.priority())
            .map(lane -> lane.priority() == last.priority() ? last : lane)
            .toList();
  }

  /** Jobs have gone back, and lie behind the remembered places. */
  public synchronized void forget() {
    surveyAt = System.nanoTime();
  }
}
