package dev.catbird.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.worker.Lanes.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.lifecycle.BeforeTry;

/** Drives the lanes against a sorted set in place of the table, and with no scout to help. */
@PropertyDefaults(tries = 200)
class LanesPropertyTest {
  private final NavigableSet<Place> table = new TreeSet<>();
  private Lanes lanes;
  private long now;

  @BeforeTry
  void reset() {
    table.clear();
    lanes = new Lanes();
    // As System.nanoTime may, the clock overflows on the way.
    now = Long.MAX_VALUE - 1_000_000;
  }

  @Property
  void aBacklogIsClaimedInOrder(
      @ForAll("jobs") List<Place> jobs, @ForAll @IntRange(min = 1, max = 8) int limit) {
    jobs.forEach(this::enqueue);
    assertThat(drain(limit)).isEqualTo(jobs.stream().sorted().toList());
  }

  @Property
  void noHintIsLostToAClaimThatIsUnderWayOrFails(
      @ForAll("jobs") List<Place> jobs,
      @ForAll @IntRange(min = 1, max = 8) int limit,
      @ForAll Random random) {
    List<Place> claimed = new ArrayList<>();
    for (Place job : jobs) {
      switch (random.nextInt(3)) {
        case 0 -> enqueue(job);
        case 1 -> claimed.addAll(claim(limit, () -> enqueue(job)));
        default -> {
          List<Lane> taken = lanes.take(now);
          enqueue(job);
          lanes.restore(taken);
        }
      }
    }
    claimed.addAll(drain(limit));
    assertThat(claimed).containsExactlyInAnyOrderElementsOf(jobs);
  }

  @Property
  void aLaneOpensWhenItsJobIsDueAndNoSooner(@ForAll @LongRange(min = 1, max = 1L << 50) long wait) {
    Place job = new Place(0, 1, 1);
    lanes.offer(job, now, wait);
    assertThat(lanes.nanosUntilNext(now)).isEqualTo(wait);
    assertThat(lanes.take(now + wait - 1)).isEmpty();
    assertThat(lanes.take(now + wait)).extracting(Lane::from).containsExactly(job);
  }

  @Provide
  Arbitrary<List<Place>> jobs() {
    return Combinators.combine(
            Arbitraries.integers().between(-2, 2),
            Arbitraries.longs().between(0, 200_000),
            Arbitraries.longs().between(1, 1000))
        .as(Place::new)
        .list()
        .uniqueElements()
        .ofMaxSize(40);
  }

  private void enqueue(Place job) {
    table.add(job);
    lanes.offer(new Place(job.priority(), job.dueAt(), 0), now, 0);
  }

  private List<Place> claim(int limit, Runnable meanwhile) {
    List<Lane> taken = lanes.take(now);
    List<Place> claimed =
        taken.stream()
            .flatMap(
                lane ->
                    table.tailSet(lane.from()).stream()
                        .takeWhile(job -> job.priority() == lane.priority()))
            .limit(limit)
            .toList();
    claimed.forEach(table::remove);
    meanwhile.run();
    lanes.advance(taken, claimed, claimed.size() == limit, now);
    return claimed;
  }

  private List<Place> drain(int limit) {
    List<Place> claimed = new ArrayList<>();
    for (int claims = 0; lanes.nanosUntilNext(now) != Step.UNTIL_WOKEN; claims++) {
      assertThat(claims).as("claims before the lanes come to rest").isLessThan(100);
      now += lanes.nanosUntilNext(now);
      claimed.addAll(claim(limit, () -> {}));
    }
    return claimed;
  }
}
