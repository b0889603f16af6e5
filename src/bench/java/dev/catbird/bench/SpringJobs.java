package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.spring.HandleJob;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** Catbird's plain jobs, enqueued and handled by beans, with Boot's own mapper. */
final class SpringJobs extends CatbirdJobs {
  private AnnotationConfigApplicationContext context;

  static class Beans {
    static final JobType<Payload> TYPE = NO_OP;

    private final Catbird catbird;
    private volatile Consumer<Payload> handler;

    Beans(Catbird catbird) {
      this.catbird = catbird;
    }

    @Transactional
    void enqueueAll(List<Payload> payloads) {
      catbird.enqueueAll(payloads.stream().map(TYPE::job).toList());
    }

    void handleWith(Consumer<Payload> next) {
      handler = next;
    }

    @HandleJob("no-op")
    void handle(Job<Payload> job) {
      handler.accept(job.payload());
    }
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    super.open(pool, schema, settings);
    context = SpringEnqueue.context(pool, schema, Beans.class);
    context.stop();
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    context.getBean(Beans.class).enqueueAll(payloads);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    context.getBean(Beans.class).handleWith(handler);
    context.start();
  }

  @Override
  public void stop() {
    context.close();
    super.stop();
  }
}
