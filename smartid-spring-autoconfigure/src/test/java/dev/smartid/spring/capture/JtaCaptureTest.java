package dev.smartid.spring.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.spring.apps.stockroom.Stockroom.Part;
import dev.smartid.spring.testing.Narayana;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The same under JTA, where a transaction begins without an entity manager. */
class JtaCaptureTest extends JdbcTemplateCaptureTest {
  @Override
  String profile() {
    return "jta";
  }

  @Test
  void anEntityManagerThatOnlyJoinsRecordsTheSqlWithoutSpring() throws Exception {
    Narayana.MANAGER.begin();
    try (EntityManager em = app.bean(EntityManagerFactory.class).createEntityManager()) {
      em.joinTransaction();
      app.bean(JdbcTemplate.class).update(setAmount(1));
      app.bean(JdbcTemplate.class).update(setAmount(2));
    } finally {
      Narayana.MANAGER.commit();
    }

    assertThat(history()).containsExactly("null 0 0", "null 2 0");
  }

  @Test
  void aTransactionWithoutJdbcLeavesTheDatabaseAlone() {
    AgroalDataSource pool = app.bean(AgroalDataSource.class);
    pool.getConfiguration().setMetricsEnabled(true);
    pool.getMetrics().reset();

    clerk.work((em, jdbc) -> {});
    assertThat(pool.getMetrics().acquireCount()).isZero();

    clerk.work((em, jdbc) -> jdbc.update(setAmount(1)));
    assertThat(pool.getMetrics().acquireCount()).isPositive();
  }

  /** Transactions that each wait for a second connection would starve a full pool. */
  @Test
  void sqlBeforeTheEntityManagerTakesNoSecondConnection() throws SQLException {
    AgroalDataSource pool = app.bean(AgroalDataSource.class);
    AgroalConnectionPoolConfiguration limits =
        pool.getConfiguration().connectionPoolConfiguration();
    limits.setAcquisitionTimeout(Duration.ofSeconds(10));
    List<Connection> taken = new ArrayList<>();
    try {
      while (taken.size() < limits.maxSize() - 1) {
        taken.add(pool.getConnection());
      }
      clerk.work((em, jdbc) -> jdbc.update(setAmount(1)));
      clerk.work(
          (em, jdbc) -> {
            jdbc.update(setAmount(2));
            em.find(Part.class, key).price = 5;
          });
    } finally {
      for (Connection connection : taken) {
        connection.close();
      }
    }

    assertThat(history()).containsExactly("null 0 0", "null 1 0", "null 2 5");
  }

  @Test
  void aTransactionThatHasBeenSuspendedBeforeItsFirstSqlStillOwnsThat() {
    TransactionTemplate inner = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

    clerk.work(
        (em, jdbc) -> {
          inner.executeWithoutResult(status -> jdbc.update(setAmount(1)));
          jdbc.update(setAmount(2));
        });
    clerk.work((em, jdbc) -> {});

    assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
    assertThat(history()).containsExactly("null 0 0", "null 1 0", "null 2 0");
  }

  @Test
  void aNewTransactionAfterTheCommitLeavesNothingOnTheThread() {
    TransactionTemplate inner = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

    clerk.work(
        (em, jdbc) ->
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    inner.executeWithoutResult(status -> jdbc.update(setAmount(1)));
                  }
                }));

    assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
    assertThat(history()).containsExactly("null 0 0", "null 1 0");
  }

  @Test
  void nativeSqlIsInOneChangeWithWhatAnotherEntityManagerWrites() {
    clerk.work(
        (em, jdbc) -> {
          em.createNativeQuery(setAmount(1)).executeUpdate();
          try (EntityManager second = app.bean(EntityManagerFactory.class).createEntityManager()) {
            second.find(Part.class, key).price = 5;
          }
        });

    assertThat(history()).containsExactly("null 0 0", "null 1 5");
  }
}
