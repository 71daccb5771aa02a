package dev.smartid.spring.apps.tenants;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.SmartRepository;
import dev.smartid.spring.testing.SignIn;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.jdbc.connections.spi.MultiTenantConnectionProvider;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application with a schema for each tenant. */
@SpringBootApplication
@EnableJpaRepositories(considerNestedRepositories = true)
@Import(SignIn.class)
@RestController
public class Practices {
  private final EntityManager em;

  @Entity(name = "Patient")
  @SmartEntity
  public static class Patient {
    @Id Long id;
  }

  public interface Patients extends JpaRepository<Patient, Long>, SmartRepository<Patient, Long> {}

  /** A test has one tenant at a time, on all threads. */
  public static class Tenants implements CurrentTenantIdentifierResolver<String> {
    public volatile String current = "none";

    @Override
    public String resolveCurrentTenantIdentifier() {
      return current;
    }

    @Override
    public boolean validateExistingCurrentSessions() {
      return false;
    }
  }

  private record Schemas(DataSource pool) implements MultiTenantConnectionProvider<String> {
    @Override
    public Connection getAnyConnection() throws SQLException {
      return pool.getConnection();
    }

    @Override
    public void releaseAnyConnection(Connection connection) throws SQLException {
      connection.close();
    }

    @Override
    public Connection getConnection(String tenant) throws SQLException {
      Connection connection = pool.getConnection();
      if (tenant.equals("none")) {
        return connection;
      }
      if (connection.getMetaData().supportsSchemasInDataManipulation()) {
        connection.setSchema(tenant);
      } else {
        connection.setCatalog(tenant);
      }
      return connection;
    }

    @Override
    public void releaseConnection(String tenant, Connection connection) throws SQLException {
      connection.close();
    }

    @Override
    public boolean supportsAggressiveRelease() {
      return false;
    }

    @Override
    public boolean isUnwrappableAs(Class<?> type) {
      return false;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
      throw new UnsupportedOperationException();
    }
  }

  Practices(EntityManager em) {
    this.em = em;
  }

  @Bean
  static Tenants tenants() {
    return new Tenants();
  }

  /** Spring Boot's customizer has another package in each generation. */
  @Bean
  static BeanPostProcessor multiTenancy(BeanFactory beans) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof AbstractEntityManagerFactoryBean unit) {
          unit.getJpaPropertyMap()
              .put("hibernate.tenant_identifier_resolver", beans.getBean(Tenants.class));
          unit.getJpaPropertyMap()
              .put(
                  "hibernate.multi_tenant_connection_provider",
                  new Schemas(beans.getBean(DataSource.class)));
        }
        return bean;
      }
    };
  }

  @PostMapping("/patients/{id}")
  @Idempotent
  public void admit(@PathVariable long id) {
    Patient patient = new Patient();
    patient.id = id;
    em.persist(patient);
  }
}
