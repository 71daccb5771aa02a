package dev.smartid.spring.internal.units;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.SmartUnit;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One persistence unit of the application, with Spring's transactions on it. */
public final class BoundUnit {
  private final String beanName;
  private final EntityManagerFactory factory;
  private final Map<String, Class<?>> types;
  private final ListableBeanFactory beans;
  private volatile @Nullable PlatformTransactionManager transactions;

  BoundUnit(String beanName, EntityManagerFactory factory, ListableBeanFactory beans) {
    this.beanName = beanName;
    this.factory = factory;
    this.types = SmartUnit.of(factory).types();
    this.beans = beans;
  }

  public String beanName() {
    return beanName;
  }

  public EntityManagerFactory factory() {
    return factory;
  }

  public SmartUnit smart() {
    return SmartUnit.of(factory);
  }

  public Map<String, Class<?>> types() {
    return types;
  }

  /** The application's transaction manager for this unit, or else a plain one. */
  public PlatformTransactionManager transactions() {
    PlatformTransactionManager found = transactions;
    if (found == null) {
      found =
          beans
              .getBeanProvider(PlatformTransactionManager.class)
              .orderedStream()
              .filter(this::isManagedBy)
              .findFirst()
              .orElseGet(() -> new JpaTransactionManager(factory));
      transactions = found;
    }
    return found;
  }

  public boolean isManagedBy(Object transactionManager) {
    return transactionManager instanceof ResourceTransactionManager manager
        && manager.getResourceFactory().equals(factory);
  }

  /** The entity manager of this thread's transaction, or of its open view. */
  public @Nullable EntityManager entityManager() {
    return TransactionSynchronizationManager.getResource(factory)
            instanceof EntityManagerHolder holder
        ? holder.getEntityManager()
        : null;
  }

  boolean isInTransaction() {
    EntityManager current = entityManager();
    return current != null && current.getTransaction().isActive();
  }

  /**
   * Runs work in the current transaction, or else in one of its own. An exception does not doom the
   * current one unless Hibernate says so, since the caller may go on after a refused restore.
   */
  <R extends @Nullable Object> @Nullable R call(boolean readOnly, Function<EntityManager, R> work) {
    if (isInTransaction()) {
      return translated(work);
    }
    TransactionTemplate own = new TransactionTemplate(transactions());
    own.setReadOnly(readOnly);
    return own.<@Nullable R>execute(status -> translated(work));
  }

  /** Keeps work from joining a transaction that has ended, and that Spring has yet to unbind. */
  void runApart(Runnable work) {
    TransactionTemplate apart = new TransactionTemplate(transactions());
    apart.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    apart.executeWithoutResult(status -> work.run());
  }

  private <R extends @Nullable Object> R translated(Function<EntityManager, R> work) {
    try {
      return work.apply(requireNonNull(entityManager()));
    } catch (PersistenceException e) {
      throw factory instanceof EntityManagerFactoryInfo info && info.getJpaDialect() != null
          ? DataAccessUtils.translateIfNecessary(e, info.getJpaDialect())
          : e;
    }
  }

  @Override
  public String toString() {
    return beanName;
  }
}
