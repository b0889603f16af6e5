package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobPage;
import dev.catbird.job.JobState;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Whether counts, and the first page of a list, stay quick with a hundred times the jobs. */
final class Listing implements Measure {
  // Three copies at least, so that a scaled run has a page of each kind of job.
  static final int FEW = Math.max(3 * JobMix.COMMON_JOBS, Options.scaled(50) * JobMix.COMMON_JOBS);
  static final int MANY = Options.scaled(5_000) * JobMix.COMMON_JOBS;
  private static final int PAGE = 50;
  private static final Duration TRIAL = Duration.ofMillis(40);
  private static final double TARGET = 3;

  private static final String OF_FEW = "the time with %d jobs".formatted(FEW);
  private static final String OF_MANY = "the time with %d jobs".formatted(MANY);

  record Store(Catbird catbird, Map<String, JobFilter> lists) {
    void firstPage(String list) {
      JobPage page = catbird.jobs(lists.get(list)).list(PAGE);
      int found = page.jobs().size();
      // A page of the rare type ends early in a backlog, and leads on to the rest.
      if (found != PAGE && !(list.startsWith("rare type") && page.next().isPresent())) {
        throw new IllegalStateException("The list by %s has only %d jobs.".formatted(list, found));
      }
    }
  }

  record Timing(String name, Map<String, Series> results) {
    double ratio() {
      return Series.median(results.get(OF_MANY).ratiosTo(results.get(OF_FEW)));
    }

    String note() {
      return String.format(
          Locale.ROOT,
          "%s %.2f (%s)",
          name,
          ratio(),
          Unit.MICROSECONDS.format(results.get(OF_MANY).median()));
    }

    Row row(List<String> notes) {
      String title = "%d jobs stored: %s".formatted(MANY, name);
      return Row.against(title, Unit.MICROSECONDS, results, OF_MANY, OF_FEW, TARGET, notes);
    }
  }

  @Override
  public String id() {
    return "listing";
  }

  /** What is measured on a store of few jobs and one of many. */
  interface Comparison {
    List<Row> measure(Arena arena, Store few, Store many) throws Exception;
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return compare(arena, 2, Listing::measure);
  }

  static List<Row> compare(Arena arena, int connections, Comparison comparison) throws Exception {
    try (Schema small = arena.server().newSchema("few");
        Schema large = arena.server().newSchema("many");
        HikariDataSource smallPool = small.address().openPool(connections);
        HikariDataSource largePool = large.address().openPool(connections);
        Catbird ofSmall = CatbirdLibrary.migrated(smallPool, small.name());
        Catbird ofLarge = CatbirdLibrary.migrated(largePool, large.name())) {
      Store few = fill(small, ofSmall, FEW);
      Store many = fill(large, ofLarge, MANY);
      arena.server().checkpoint();
      return comparison.measure(arena, few, many);
    }
  }

  /** The timing with the worst ratio, and the others as its notes. */
  static Row worst(String kind, List<Timing> timings) {
    List<Timing> sorted =
        timings.stream().sorted(Comparator.comparingDouble(Timing::ratio).reversed()).toList();
    Stream<String> others = sorted.stream().skip(1).map(Timing::note);
    return sorted
        .get(0)
        .row(Stream.concat(Stream.of("the worst ratio of all " + kind), others).toList());
  }

  private static List<Row> measure(Arena arena, Store few, Store many) throws Exception {
    Timing counts =
        time(arena, "the counts of all queues", few, many, store -> store.catbird().queues());
    List<Timing> lists = new ArrayList<>();
    for (String list : few.lists().keySet()) {
      lists.add(time(arena, "list by " + list, few, many, store -> store.firstPage(list)));
    }
    return List.of(counts.row(List.of()), worst("lists", lists));
  }

  private static Store fill(Schema schema, Catbird catbird, int jobs) throws SQLException {
    Progress.log("storing %d jobs", jobs);
    JobMix mix = new JobMix(catbird);
    mix.addCommon();
    new JobCopies(schema).multiplyBy(jobs / JobMix.COMMON_JOBS);
    long workflow = mix.addRare();
    schema.vacuum();
    return new Store(catbird, lists(workflow));
  }

  private static Map<String, JobFilter> lists(long workflow) {
    JobFilter all = JobFilter.all();
    Instant from = Instant.now().minus(JobCopies.HISTORY.multipliedBy(3).dividedBy(4));
    Map<String, JobFilter> filters = new LinkedHashMap<>();
    for (JobState state :
        List.of(
            JobState.WAITING,
            JobState.SCHEDULED,
            JobState.READY,
            JobState.RUNNING,
            JobState.COMPLETED,
            JobState.FAILED)) {
      filters.put("state " + state, all.withState(state));
    }
    filters.put("queue", all.withQueue(JobMix.MEDIA.name()));
    filters.put("common type", all.withType(JobMix.WELCOME.name()));
    filters.put("rare type", all.withType(JobMix.RARE_TYPE.name()));
    filters.put("rare key", all.withKey(JobMix.RARE_KEY));
    filters.put("workflow", all.withWorkflow(workflow));
    filters.put(
        "time", all.withTimeFrom(from).withTimeBefore(from.plus(JobCopies.HISTORY.dividedBy(2))));

    Map<String, JobFilter> lists = new LinkedHashMap<>();
    filters.forEach(
        (name, filter) -> {
          lists.put(name + ", oldest first", filter);
          lists.put(name + ", newest first", filter.withNewestFirst());
        });
    return lists;
  }

  static Timing time(Arena arena, String name, Store few, Store many, Consumer<Store> call)
      throws Exception {
    Progress.log("%s", name);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(OF_MANY, () -> sample(() -> call.accept(many)));
    trials.put(OF_FEW, () -> sample(() -> call.accept(few)));
    return new Timing(name, arena.rounds().primeAndRun(Unit.MICROSECONDS, trials));
  }

  /** The microseconds of each call that starts within a trial's time, and so of one at least. */
  private static double[] sample(Runnable call) {
    DoubleStream.Builder micros = DoubleStream.builder();
    long deadline = System.nanoTime() + TRIAL.toNanos();
    do {
      long start = System.nanoTime();
      call.run();
      micros.add((System.nanoTime() - start) / 1e3);
    } while (System.nanoTime() - deadline < 0);
    return micros.build().toArray();
  }
}
