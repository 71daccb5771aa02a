package dev.smartid.spring.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.spring.apps.stockroom.Stockroom.Part;
import dev.smartid.spring.testing.Narayana;
import io.agroal.api.AgroalDataSource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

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
