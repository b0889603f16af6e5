package dev.catbird.examples;

import static dev.catbird.examples.stacks.Shop.INVOICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.catbird.examples.stacks.HibernateShop;
import dev.catbird.examples.stacks.JdbiShop;
import dev.catbird.examples.stacks.JooqShop;
import dev.catbird.examples.stacks.Shop;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.util.List;
import java.util.function.BiFunction;
import javax.sql.DataSource;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StacksTest extends DatabaseFixture {
  static {
    // Left to itself, Hibernate picks whichever other logging library the test class path has.
    System.setProperty("org.jboss.logging.provider", "slf4j");
  }

  static List<Named<BiFunction<DataSource, String, Shop>>> shops() {
    return List.of(
        named("Hibernate", HibernateShop::new),
        named("jOOQ", JooqShop::new),
        named("Jdbi", JdbiShop::new));
  }

  @ParameterizedTest
  @MethodSource("shops")
  void theJobCommitsAndRollsBackWithTheRow(BiFunction<DataSource, String, Shop> stack) {
    Shop shop = db.closeLater(stack.apply(pool(), db.schema()));

    shop.orderWithConnection(1);
    shop.order(2);
    // Each has enqueued its job by the time that its row is refused.
    assertThatThrownBy(() -> shop.orderWithConnection(-3)).hasMessageContaining("orders_id_check");
    assertThatThrownBy(() -> shop.order(-4)).hasMessageContaining("orders_id_check");
    shop.catbird().enqueue(INVOICE, 5L);
    shop.order(6);

    assertThat(db.query(Long.class, "SELECT id FROM orders ORDER BY id"))
        .containsExactly(1L, 2L, 6L);
    assertThat(invoices()).containsExactly("1", "2", "5", "6");
  }

  @Test
  void aNestedJooqTransactionTakesOnlyItsOwnJobsWithIt() {
    JooqShop shop = db.closeLater(new JooqShop(pool(), db.schema()));

    shop.jooq()
        .transaction(
            outer -> {
              assertThatIllegalStateException()
                  .isThrownBy(
                      () ->
                          outer
                              .dsl()
                              .transaction(
                                  inner -> {
                                    shop.catbird().enqueue(INVOICE, 1L);
                                    throw new IllegalStateException();
                                  }));
              shop.catbird().enqueue(INVOICE, 2L);
              assertThat(invoices()).isEmpty();
            });

    assertThat(invoices()).containsExactly("2");
  }

  @Test
  void aJdbiHandlersWritesCommitWithItsCompletion() {
    catbird();
    db.execute("CREATE TABLE invoices (id bigint)");
    JdbiShop shop =
        db.closeLater(
            new JdbiShop(db.newPool(config -> config.setSchema(db.schema())), db.schema()));
    db.start(shop.invoicing());

    catbird().awaitJob(catbird().enqueue(INVOICE, 7L).id(), Wait.LIMIT);

    assertThat(
            db.query(
                Long.class, "SELECT i.id FROM invoices i JOIN cb_job_results r ON r.xmin = i.xmin"))
        .containsExactly(7L);
  }

  /** Of one connection, so that a call which took another from the pool would fail. */
  private DataSource pool() {
    catbird();
    db.execute("CREATE TABLE orders (id bigint PRIMARY KEY CHECK (id > 0))");
    return db.newPool(
        config -> {
          config.setSchema(db.schema());
          config.setMaximumPoolSize(1);
        });
  }

  private List<String> invoices() {
    return db.query(String.class, "SELECT payload::text FROM cb_messages ORDER BY id");
  }
}
