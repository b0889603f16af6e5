package dev.catbird.examples.stacks;

import dev.catbird.Catbird;
import dev.catbird.CurrentTransaction;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.Connection;
import java.util.Optional;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;

/** Joins Hibernate's transactions. */
public final class HibernateShop implements Shop {
  @Entity
  @Table(name = "orders")
  static class Purchase {
    @Id long id;

    Purchase() {}

    Purchase(long id) {
      this.id = id;
    }
  }

  private final SessionFactory sessions;
  private final Catbird catbird;

  public HibernateShop(DataSource dataSource, String schema) {
    Configuration configuration = new Configuration().addAnnotatedClass(Purchase.class);
    configuration.getProperties().put(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, dataSource);
    configuration.setProperty("hibernate.current_session_context_class", "thread");
    sessions = configuration.buildSessionFactory();

    CurrentTransaction current =
        () -> {
          Session session = sessions.getCurrentSession();
          return session.getTransaction().isActive()
              ? Optional.<Connection>of(session.doReturningWork(tx -> tx))
              : Optional.empty();
        };
    catbird =
        Catbird.builder(dataSource).withSchema(schema).withCurrentTransaction(current).build();
  }

  @Override
  public void orderWithConnection(long id) {
    sessions.inTransaction(
        session -> {
          session.doWork(tx -> catbird.on(tx).enqueue(INVOICE, id));
          session.persist(new Purchase(id));
        });
  }

  @Override
  public void order(long id) {
    try (Session session = sessions.getCurrentSession()) {
      session.beginTransaction();
      try {
        catbird.enqueue(INVOICE, id);
        session.persist(new Purchase(id));
        session.flush();
      } catch (RuntimeException e) {
        session.getTransaction().rollback();
        throw e;
      }
      session.getTransaction().commit();
    }
  }

  @Override
  public Catbird catbird() {
    return catbird;
  }

  @Override
  public void close() {
    catbird.close();
    sessions.close();
  }
}
