package dev.catbird.examples.stacks;

import dev.catbird.Catbird;
import dev.catbird.CurrentTransaction;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.TransactionRunner;
import java.util.Optional;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.extension.HandleSupplier;

/** Joins Jdbi's transactions. */
public final class JdbiShop implements Shop {
  private final Jdbi jdbi;
  private final Catbird catbird;

  public JdbiShop(DataSource dataSource, String schema) {
    jdbi = Jdbi.create(dataSource);
    CurrentTransaction current =
        () ->
            Optional.ofNullable(jdbi.getHandleScope().get())
                .map(HandleSupplier::getHandle)
                .filter(Handle::isInTransaction)
                .map(Handle::getConnection);
    catbird =
        Catbird.builder(dataSource).withSchema(schema).withCurrentTransaction(current).build();
  }

  @Override
  public void orderWithConnection(long id) {
    jdbi.useTransaction(
        handle -> {
          catbird.on(handle.getConnection()).enqueue(INVOICE, id);
          handle.execute("INSERT INTO orders VALUES (?)", id);
        });
  }

  @Override
  public void order(long id) {
    jdbi.useTransaction(
        handle -> {
          catbird.enqueue(INVOICE, id);
          handle.execute("INSERT INTO orders VALUES (?)", id);
        });
  }

  /** Writes a row to the table {@code invoices} for each job, exactly once. */
  public RuntimeBuilder invoicing() {
    TransactionRunner runner = work -> jdbi.useTransaction(tx -> work.run(tx.getConnection()));
    return catbird.runtime().handleInTransaction(INVOICE, runner, job -> book(job.payload()));
  }

  private void book(long id) {
    jdbi.useHandle(handle -> handle.execute("INSERT INTO invoices VALUES (?)", id));
  }

  @Override
  public Catbird catbird() {
    return catbird;
  }
}
