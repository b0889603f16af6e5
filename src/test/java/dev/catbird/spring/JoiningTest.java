package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import dev.catbird.Catbird;
import dev.catbird.error.DatabaseException;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Calls of the Catbird bean are part of Spring's transaction, or plainly are not. */
class JoiningTest extends SpringFixture {
  private Catbird catbird;
  private PlatformTransactionManager manager;
  private int seen;

  /** With auto-commit off, nothing commits by accident when a connection goes back. */
  enum Stack {
    JDBC,
    JDBC_WITH_AUTO_COMMIT,
    LAZY_PROXY,
    TRANSACTION_AWARE_PROXY,
    JPA,
    MANAGER_THAT_IS_NO_BEAN
  }

  @ParameterizedTest
  @EnumSource
  void callsShareTheFateOfTheirTransaction(Stack stack) {
    DataSource dataSource = dataSource(stack);
    PlatformTransactionManager own = manager(stack, dataSource);
    ApplicationContextRunner application =
        withoutDataSource().withBean(DataSource.class, () -> dataSource);
    if (stack != Stack.MANAGER_THAT_IS_NO_BEAN) {
      application = application.withBean(PlatformTransactionManager.class, () -> own);
    }
    application.run(
        context -> {
          catbird = context.getBean(Catbird.class);
          manager = own;
          commitsAndRollsBack();
          followsPropagation();
          isRefusedWhenReadOnly();
          commitsFromCallbacks();
        });
  }

  private void commitsAndRollsBack() {
    in(
        PROPAGATION_REQUIRED,
        tx -> {
          long id = catbird.enqueue(NOTE, "committed").id();
          assertThat(catbird.jobStatus(id)).isPresent();
          // A read gives positions on a connection of Catbird's own, which must not commit this
          // one.
          catbird.readAfter(0, 1, "#");
          assertThat(payloads()).isEmpty();
        });
    rolledBack(
        PROPAGATION_REQUIRED,
        () -> {
          note("rolled back");
          catbird.publish("note", "rolled back");
        });
    note("alone");
    assertStored("committed", "alone");
  }

  private void followsPropagation() {
    rolledBack(
        PROPAGATION_REQUIRED,
        () -> {
          note("outer");
          in(PROPAGATION_REQUIRES_NEW, tx -> note("new"));
          in(PROPAGATION_NOT_SUPPORTED, tx -> note("suspended"));
          note("outer again");
        });
    in(
        PROPAGATION_REQUIRED,
        tx -> {
          rolledBack(PROPAGATION_REQUIRES_NEW, () -> note("inner"));
          if (manager instanceof DataSourceTransactionManager) {
            rolledBack(PROPAGATION_NESTED, () -> note("savepoint"));
          }
          note("kept");
        });
    in(PROPAGATION_SUPPORTS, tx -> note("supported"));
    assertStored("new", "suspended", "kept", "supported");
  }

  private void isRefusedWhenReadOnly() {
    TransactionTemplate readOnly = new TransactionTemplate(manager);
    readOnly.setReadOnly(true);
    readOnly.executeWithoutResult(tx -> assertThat(catbird.jobStatus(1)).isPresent());
    assertThatThrownBy(() -> readOnly.executeWithoutResult(tx -> note("read-only")))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContaining("read-only transaction");
  }

  private void commitsFromCallbacks() {
    in(
        PROPAGATION_REQUIRED,
        tx -> TransactionSynchronizationManager.registerSynchronization(new Callbacks()));
    assertStored("before commit", "after commit", "new after commit", "after completion");
    rolledBack(
        PROPAGATION_REQUIRED,
        () -> TransactionSynchronizationManager.registerSynchronization(new Callbacks()));
    assertStored("after completion");
  }

  private final class Callbacks implements TransactionSynchronization {
    @Override
    public void beforeCommit(boolean readOnly) {
      note("before commit");
    }

    @Override
    public void afterCommit() {
      note("after commit");
      in(PROPAGATION_REQUIRES_NEW, tx -> note("new after commit"));
      rolledBack(PROPAGATION_REQUIRES_NEW, () -> note("rolled back after commit"));
    }

    @Override
    public void afterCompletion(int status) {
      note("after completion");
    }
  }

  @Test
  void transactionalMethodCalledAfterCompletionLosesNothing() {
    TransactionSynchronization listener =
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            in(PROPAGATION_REQUIRED, tx -> note("late"));
          }
        };
    withoutDataSource()
        .withBean(DataSource.class, () -> pool(false))
        .run(
            context -> {
              catbird = context.getBean(Catbird.class);
              manager = context.getBean(PlatformTransactionManager.class);
              in(
                  PROPAGATION_REQUIRED,
                  tx -> TransactionSynchronizationManager.registerSynchronization(listener));
              assertStored("late");
            });
  }

  @ParameterizedTest(name = "allowed: {0}")
  @ValueSource(booleans = {false, true})
  void transactionOnAnotherDataSourceIsRefusedUnlessAllowed(boolean allowed) {
    DataSource ours = pool(false);
    PlatformTransactionManager own = new DataSourceTransactionManager(ours);
    manager = new DataSourceTransactionManager(pool(true));
    withoutDataSource()
        .withBean(DataSource.class, () -> ours)
        .withBean("own", PlatformTransactionManager.class, () -> own)
        .withBean("other", PlatformTransactionManager.class, () -> manager)
        .withPropertyValues("catbird.allow-foreign-transactions=" + allowed)
        .run(
            context -> {
              catbird = context.getBean(Catbird.class);
              rolledBack(
                  PROPAGATION_REQUIRED,
                  () -> {
                    // This binds a connection of ours to the thread, which nobody will commit.
                    new JdbcTemplate(ours).execute("SELECT");
                    if (allowed) {
                      note("apart");
                      assertStored("apart");
                    } else {
                      assertThatThrownBy(() -> note("apart"))
                          .hasMessageContainingAll("not on Catbird's DataSource", "allow-foreign");
                    }
                  });
              new TransactionTemplate(own)
                  .executeWithoutResult(
                      outer -> {
                        in(PROPAGATION_REQUIRED, inner -> note("in ours, around the other"));
                        note("in ours");
                        outer.setRollbackOnly();
                      });
              assertStored();
            });
  }

  @Test
  void hiddenTransactionAwareProxyStopsStartUp() {
    assertRefused(
        withoutDataSource()
            .withBean(
                DataSource.class,
                () -> new DelegatingDataSource(dataSource(Stack.TRANSACTION_AWARE_PROXY))),
        "Make that proxy the outermost");
  }

  private DataSource dataSource(Stack stack) {
    return switch (stack) {
      case LAZY_PROXY -> new LazyConnectionDataSourceProxy(pool(false));
      case TRANSACTION_AWARE_PROXY -> new TransactionAwareDataSourceProxy(pool(false));
      default -> pool(stack == Stack.JDBC_WITH_AUTO_COMMIT);
    };
  }

  private PlatformTransactionManager manager(Stack stack, DataSource dataSource) {
    if (stack != Stack.JPA) {
      return new DataSourceTransactionManager(dataSource);
    }
    LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
    factory.setDataSource(dataSource);
    factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    factory.setManagedTypes(PersistenceManagedTypes.of(List.of(), List.of()));
    factory.afterPropertiesSet();
    db.closeLater(factory::destroy);
    return new JpaTransactionManager(factory.getObject());
  }

  private void note(String text) {
    catbird.enqueue(NOTE, text);
  }

  private void in(int propagation, Consumer<TransactionStatus> work) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(work);
  }

  private void rolledBack(int propagation, Runnable work) {
    in(
        propagation,
        tx -> {
          work.run();
          tx.setRollbackOnly();
        });
  }

  /** What has been committed since the last call. */
  private void assertStored(String... notes) {
    List<String> all = payloads();
    assertThat(all.subList(seen, all.size()))
        .map(json -> json.replace("\"", ""))
        .containsExactly(notes);
    seen = all.size();
  }
}
