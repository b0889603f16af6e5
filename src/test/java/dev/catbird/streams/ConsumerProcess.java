package dev.catbird.streams;

import static java.time.Duration.ofSeconds;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.stream.Subscription;
import dev.catbird.support.ChildJvm;
import java.util.concurrent.CompletableFuture;

/** Projects in a process of its own, and waits before it commits its second batch. */
public final class ConsumerProcess {
  static final Subscription PROJECTION =
      Subscription.fromOldest("projection").withBatchSize(2).withClaimDuration(ofSeconds(2));

  private ConsumerProcess() {}

  public static void main(String[] arguments) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(System.getenv("DATABASE_URL"));
    pool.setMaximumPoolSize(4);
    Projection projection = new Projection(arguments[0]);
    CompletableFuture<Void> woke = new CompletableFuture<>();
    CatbirdRuntime runtime =
        Catbird.builder(pool)
            .withSchema(arguments[0])
            .build()
            .runtime()
            .consumeInTransaction(
                PROJECTION,
                (messages, tx) -> {
                  projection.add(messages, tx);
                  if (messages.get(0).position() == 3) {
                    System.out.println("mid-batch");
                    ChildJvm.awaitProceed();
                    woke.complete(null);
                  }
                })
            .start();
    woke.join();
    runtime.close();
    System.out.println("closed");
  }
}
