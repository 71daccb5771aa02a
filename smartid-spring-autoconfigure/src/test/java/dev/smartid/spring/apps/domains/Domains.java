package dev.smartid.spring.apps.domains;

import com.zaxxer.hikari.HikariDataSource;
import dev.smartid.spring.apps.domains.billing.Bill;
import dev.smartid.spring.apps.domains.people.Person;
import jakarta.persistence.EntityManagerFactory;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** An application with a database for each domain, and units that Spring Boot does not build. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
public class Domains {
  public static final Instant BILLING_TIME = Instant.parse("2020-01-01T00:00:00Z");

  @Configuration(proxyBeanMethods = false)
  @EnableJpaRepositories(
      basePackageClasses = Person.class,
      entityManagerFactoryRef = "peopleUnit",
      transactionManagerRef = "peopleTransactions")
  static class PeopleRepositories {}

  @Configuration(proxyBeanMethods = false)
  @EnableJpaRepositories(
      basePackageClasses = Bill.class,
      entityManagerFactoryRef = "billingUnit",
      transactionManagerRef = "billingTransactions")
  static class BillingRepositories {}

  @Bean
  DataSource billingDatabase(Environment environment) {
    return pool(environment, "billing.url");
  }

  @Bean
  @Primary
  DataSource peopleDatabase(Environment environment) {
    return pool(environment, "spring.datasource.url");
  }

  @Bean
  LocalContainerEntityManagerFactoryBean billingUnit(
      @Qualifier("billingDatabase") DataSource database, Environment environment) {
    LocalContainerEntityManagerFactoryBean unit =
        unit(database, environment.getProperty("billing.package", Bill.class.getPackageName()));
    unit.setPersistenceUnitName("billing");
    unit.getJpaPropertyMap().put("smartid.clock", Clock.fixed(BILLING_TIME, ZoneOffset.UTC));
    return unit;
  }

  @Bean
  @Primary
  LocalContainerEntityManagerFactoryBean peopleUnit(DataSource database) {
    return unit(database, Person.class.getPackageName());
  }

  @Bean
  SessionFactory alias(@Qualifier("billingUnit") EntityManagerFactory unit) {
    return unit.unwrap(SessionFactory.class);
  }

  @Bean
  JpaTransactionManager billingTransactions(@Qualifier("billingUnit") EntityManagerFactory unit) {
    return new JpaTransactionManager(unit);
  }

  @Bean
  @Primary
  JpaTransactionManager peopleTransactions(EntityManagerFactory unit) {
    return new JpaTransactionManager(unit);
  }

  private static DataSource pool(Environment environment, String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(environment.getProperty(url));
    pool.setUsername(environment.getProperty("spring.datasource.username"));
    pool.setPassword(environment.getProperty("spring.datasource.password"));
    pool.setMinimumIdle(1);
    return pool;
  }

  private static LocalContainerEntityManagerFactoryBean unit(DataSource database, String packages) {
    LocalContainerEntityManagerFactoryBean unit = new LocalContainerEntityManagerFactoryBean();
    unit.setDataSource(database);
    unit.setPackagesToScan(packages.split(",", -1));
    unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    unit.getJpaPropertyMap().put("hibernate.hbm2ddl.auto", "update");
    return unit;
  }
}
