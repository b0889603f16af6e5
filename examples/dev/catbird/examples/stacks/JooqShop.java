package dev.catbird.examples.stacks;

import static org.jooq.impl.DSL.table;

import dev.catbird.Catbird;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** Joins jOOQ's transactions. */
public final class JooqShop implements Shop {
  private final DSLContext jooq;
  private final Catbird catbird;

  public JooqShop(DataSource dataSource, String schema) {
    JooqTransactions current = new JooqTransactions();
    jooq = DSL.using(dataSource, SQLDialect.POSTGRES).configuration().derive(current).dsl();
    catbird =
        Catbird.builder(dataSource).withSchema(schema).withCurrentTransaction(current).build();
  }

  @Override
  public void orderWithConnection(long id) {
    jooq.transaction(
        inside -> {
          inside.dsl().connection(tx -> catbird.on(tx).enqueue(INVOICE, id));
          inside.dsl().insertInto(table("orders")).values(id).execute();
        });
  }

  @Override
  public void order(long id) {
    jooq.transaction(
        inside -> {
          catbird.enqueue(INVOICE, id);
          inside.dsl().insertInto(table("orders")).values(id).execute();
        });
  }

  public DSLContext jooq() {
    return jooq;
  }

  @Override
  public Catbird catbird() {
    return catbird;
  }
}
