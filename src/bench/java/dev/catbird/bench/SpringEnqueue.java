package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.spring.CatbirdAutoConfiguration;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/**
 * What Spring costs: one enqueue in a {@code @Transactional} method, with Boot's own mapper,
 * against one in a transaction that is begun and committed by hand.
 */
final class SpringEnqueue implements Measure {
  private static final double TARGET = 0.9;
  private static final String PLAIN = "plain transactions";
  private static final String SPRING = "enqueues through Spring";

  @ImportAutoConfiguration({
    CatbirdAutoConfiguration.class,
    DataSourceTransactionManagerAutoConfiguration.class,
    JacksonAutoConfiguration.class,
    TransactionAutoConfiguration.class
  })
  static class Application {}

  static class Service {
    private final Catbird catbird;

    Service(Catbird catbird) {
      this.catbird = catbird;
    }

    @Transactional
    void enqueue(Payload payload) {
      catbird.enqueue(CatbirdJobs.NO_OP, payload);
    }
  }

  @Override
  public String id() {
    return "spring";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(SPRING, () -> new double[] {throughSpring(arena)});
    trials.put(PLAIN, () -> new double[] {plain(arena)});
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    return List.of(Row.against(SPRING, Unit.PER_SECOND, results, SPRING, PLAIN, TARGET, List.of()));
  }

  private static double throughSpring(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of());
        AnnotationConfigApplicationContext context =
            context(arena.catbird().pool(), run.schema().name(), Service.class)) {
      return SingleEnqueue.rate(run, context.getBean(Service.class)::enqueue);
    }
  }

  /** A started application with one bean of its own. */
  static AnnotationConfigApplicationContext context(DataSource pool, String schema, Class<?> bean) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    TestPropertyValues.of("catbird.schema=" + schema).applyTo(context);
    context.getBeanFactory().registerSingleton("dataSource", pool);
    context.register(Application.class, bean);
    context.refresh();
    return context;
  }

  private static double plain(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      DataSource pool = arena.catbird().pool();
      try (Catbird catbird = CatbirdLibrary.migrated(pool, arena.server().schema().name())) {
        return SingleEnqueue.rate(
            run,
            payload -> {
              try (Connection tx = pool.getConnection()) {
                tx.setAutoCommit(false);
                catbird.on(tx).enqueue(CatbirdJobs.NO_OP, payload);
                tx.commit();
              }
            });
      }
    }
  }
}
