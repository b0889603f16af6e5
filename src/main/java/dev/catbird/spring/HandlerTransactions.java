package dev.catbird.spring;

import dev.catbird.job.TransactionRunner;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/**
 * Begins a {@code @Transactional} handler's transaction ahead of its proxy, which then joins it. So
 * the transaction is still open when the method returns, and the completion can be written there.
 * The superclass chooses the manager, just as the proxy will.
 */
final class HandlerTransactions extends TransactionAspectSupport {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerTransactions.class);

  private final BeanFactory beans;
  private final TransactionAttributeSource attributes;

  HandlerTransactions(BeanFactory beans) {
    this.beans = beans;
    this.attributes =
        beans
            .getBeanProvider(TransactionAttributeSource.class)
            .getIfUnique(() -> new AnnotationTransactionAttributeSource(false));
    setBeanFactory(beans);
    beans
        .getBeanProvider(TransactionInterceptor.class)
        .ifUnique(proxies -> setTransactionManager(proxies.getTransactionManager()));
  }

  /** Empty if the method has no transaction that could write the completion. */
  Optional<TransactionRunner> runnerFor(BeanMethod method) {
    TransactionAttribute attribute =
        attributes.getTransactionAttribute(method.method(), method.beanClass());
    if (attribute == null || attribute.isReadOnly() || !wantsTransaction(attribute, method)) {
      return Optional.empty();
    }
    SpringTransaction current = beans.getBean(SpringTransaction.class);
    TransactionManager chosen = determineTransactionManager(attribute, method.beanClass());
    if (!(chosen instanceof PlatformTransactionManager manager) || !isOn(current, chosen)) {
      LOG.warn(
          "The transaction of {} is not on Catbird's DataSource. It commits before the completion, so its writes can happen twice.",
          method);
      return Optional.empty();
    }
    DefaultTransactionDefinition definition = new DefaultTransactionDefinition(attribute);
    definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
    definition.setName(method.toString());
    return Optional.of(
        work -> {
          TransactionStatus status = manager.getTransaction(definition);
          try {
            work.run(current.connection().orElseThrow());
          } catch (Exception | Error e) {
            rollBack(manager, status, e);
            throw e;
          }
          manager.commit(status);
        });
  }

  private static boolean wantsTransaction(TransactionAttribute attribute, BeanMethod method) {
    return switch (attribute.getPropagationBehavior()) {
      case TransactionDefinition.PROPAGATION_REQUIRED,
          TransactionDefinition.PROPAGATION_MANDATORY ->
          true;
      case TransactionDefinition.PROPAGATION_REQUIRES_NEW,
          TransactionDefinition.PROPAGATION_NESTED ->
          throw new Misconfiguration(
              method + " asks for a transaction apart from the one that writes its completion.",
              "Leave the propagation out of its @Transactional: each call gets a new transaction.");
      default -> false;
    };
  }

  // The managers for JDBC, JPA and Hibernate each have this property, and no interface for it.
  private static boolean isOn(SpringTransaction current, @Nullable TransactionManager manager) {
    if (manager == null) {
      return false;
    }
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
    Object dataSource =
        properties.isReadableProperty("dataSource")
            ? properties.getPropertyValue("dataSource")
            : null;
    return current.layers().stream().anyMatch(layer -> layer.equals(dataSource));
  }

  private static void rollBack(
      PlatformTransactionManager manager, TransactionStatus status, Throwable reason) {
    try {
      manager.rollback(status);
    } catch (RuntimeException alsoFailed) {
      reason.addSuppressed(alsoFailed);
    }
  }
}
