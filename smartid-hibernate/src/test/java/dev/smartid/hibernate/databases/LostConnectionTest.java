package dev.smartid.hibernate.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Importer;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.JDBCException;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;

/** A call whose connection breaks throws what broke it. */
class LostConnectionTest extends DatabaseTest {
  @Entity(name = "Payment")
  @SmartEntity
  static class Payment {
    @Id
    @IdempotentId("reference")
    SmartId id;

    String reference = "r1";
  }

  @Entity(name = "Customer")
  @SmartEntity
  static class Customer {
    @Id SmartId id;
  }

  @Test
  void findDoesNotTakeALostConnectionForAMissingEntity() {
    assumeTrue(database == Database.POSTGRESQL, "Only there does Hibernate's find return null.");
    SmartId id = save(new Payment());
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      Object backend = em.createNativeQuery("select pg_backend_pid()").getSingleResult();
      assertThat(unit.sql("select pg_terminate_backend(" + backend + ", 60000)"))
          .containsExactly(true);
      SQLException failure = causeOf(SQLException.class, () -> smart(em).find(id));
      assertThat(failure.getSQLState()).isIn("57P01", "08006");
      assertThatThrownBy(em.getTransaction()::rollback).isInstanceOf(PersistenceException.class);
    }
  }

  @Test
  void aReferenceToAMissingRowIsStillNotFound() {
    SmartId id = SmartId.of("payment", "0".repeat(64));
    tx(
        em -> {
          em.getReference(Payment.class, id);
          assertThat(smart(em).find(id)).isEmpty();
        });
  }

  @Test
  void releasingANamedLockDoesNotHideTheFailureBeforeIt() {
    assumeTrue(database.isInnoDb(), "Only MariaDB and MySQL take named locks.");
    unit.sql("create trigger cut before insert on smartid_once for each row kill connection_id()");
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      JDBCException failure =
          causeOf(JDBCException.class, () -> smart(em).persistOnce(new Payment()));
      assertThat(failure.getSQL()).startsWith("insert ignore");
      assertThatThrownBy(em.getTransaction()::rollback).isInstanceOf(PersistenceException.class);
    } finally {
      unit.sql("drop trigger cut");
    }
  }

  @Test
  void theRollbackOfAnImportDoesNotHideTheFailureBeforeIt() {
    String cut =
        switch (database) {
          case H2 -> "call abort_session(session_id())";
          case POSTGRESQL -> "select pg_terminate_backend(pg_backend_pid())";
          case MARIADB, MYSQL -> "kill connection_id()";
        };
    List<RuntimeException> failures = new ArrayList<>();
    Importer.Fill<String, Customer> fill =
        (key, customer, em) -> {
          try {
            em.unwrap(Session.class)
                .doWork(
                    connection -> {
                      try (Statement statement = connection.createStatement()) {
                        statement.execute(cut);
                        statement.execute("select 1");
                      }
                    });
          } catch (RuntimeException e) {
            failures.add(e);
            throw e;
          }
        };

    // A pool of its own, as the pool does not notice that H2 has closed a connection.
    try (Scratch empty = database.createScratch();
        Unit own = new Unit(empty, List.of(Customer.class), Map.of())) {
      Importer<Customer> importer = Importer.of(own.factory(), Customer.class);
      Throwable thrown =
          catchThrowable(
              () -> importer.run(Stream.of("1"), key -> SmartId.of("customer", key), fill));

      assertThat(failures).containsExactly((RuntimeException) thrown);
      assertThat(thrown.getSuppressed()).isNotEmpty();
    }
  }
}
