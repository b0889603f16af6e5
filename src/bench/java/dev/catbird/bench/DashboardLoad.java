package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.Dashboard;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Whether ten open dashboards slow the drain down. Each asks again as often as its page says. */
final class DashboardLoad implements Measure {
  // Long enough for every page to be asked for during the drain.
  private static final int JOBS = 5 * Drain.JOBS;
  private static final double TARGET = 0.9;
  private static final String WATCHED = "the watched drain";
  private static final Pattern INTERVAL = Pattern.compile("hx-trigger=\"every (\\d+)s");
  private static final Duration OPENING_GAP = Duration.ofMillis(200);

  private static final List<String> PAGES =
      List.of(
          "/",
          "/?range=five-minutes",
          "/queues",
          "/jobs",
          "/jobs?state=ready",
          "/jobs?state=running",
          "/jobs?state=completed",
          "/workflows",
          "/stream",
          "/processes");

  @Override
  public String id() {
    return "dashboard-load";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    AtomicLong shown = new AtomicLong();
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(WATCHED, () -> new double[] {rate(arena, shown)});
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of(), JOBS));
    // Only the reference is warmed up, which cannot flatter the watched drain.
    Drain.ofCatbird(arena, Map.of()).call();
    Map<String, Series> results = arena.rounds().run(Unit.PER_SECOND, trials);
    String title = "drain %d jobs with %d dashboards open".formatted(JOBS, PAGES.size());
    List<String> notes =
        List.of(
            "%d pages were served during a drain".formatted(shown.get() / arena.rounds().count()));
    return List.of(
        Row.against(title, Unit.PER_SECOND, results, WATCHED, Drain.PLAIN, TARGET, notes));
  }

  private static double rate(Arena arena, AtomicLong shown) throws Exception {
    Schema schema = arena.server().schema();
    ExecutorService visitors = Executors.newCachedThreadPool();
    CountDownLatch drained = new CountDownLatch(1);
    AtomicLong served = new AtomicLong();
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of());
        HikariDataSource pool = schema.address().openPool(4);
        Catbird catbird = CatbirdLibrary.migrated(pool, schema.name());
        LocalSite site = new LocalSite(Dashboard.create(catbird, request -> Access.FULL))) {
      List<Future<?>> open = new ArrayList<>();
      for (String page : PAGES) {
        long later = open.size() * OPENING_GAP.toMillis();
        open.add(
            visitors.submit(
                () -> {
                  Thread.sleep(later);
                  return watch(site, page, served, drained);
                }));
      }
      run.fill(JOBS, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      long before = served.get();
      double rate = run.drain(JOBS);
      shown.addAndGet(served.get() - before);
      drained.countDown();
      for (Future<?> visitor : open) {
        visitor.get();
      }
      return rate;
    } finally {
      visitors.shutdownNow();
    }
  }

  private static Void watch(LocalSite site, String page, AtomicLong served, CountDownLatch drained)
      throws IOException, InterruptedException {
    long seconds;
    do {
      seconds =
          Long.parseLong(
              INTERVAL.matcher(site.get(page)).results().findFirst().orElseThrow().group(1));
      served.incrementAndGet();
    } while (!drained.await(seconds, TimeUnit.SECONDS));
    return null;
  }
}
