package dev.smartid.spring.autoconfigure;

import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.spring.internal.metrics.Meters;
import dev.smartid.spring.internal.units.BoundCalls;
import dev.smartid.spring.internal.units.CurrentUser;
import dev.smartid.spring.internal.units.LateMaintenance;
import dev.smartid.spring.internal.units.MaintenanceSchedule;
import dev.smartid.spring.internal.units.SchemaCheck;
import dev.smartid.spring.internal.units.UnitSettings;
import dev.smartid.spring.internal.units.Units;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManagerFactory;
import org.hibernate.SessionFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Configures every persistence unit, checks its schema, and offers the library's interfaces as
 * beans. Each yields to a bean of the application.
 */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
      "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration"
    })
@ConditionalOnClass({SessionFactory.class, AbstractEntityManagerFactoryBean.class})
@ConditionalOnBean(EntityManagerFactory.class)
public final class SmartIdAutoConfiguration {
  SmartIdAutoConfiguration() {}

  @Bean
  static UnitSettings smartUnitSettings(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new UnitSettings(beans, environment);
  }

  @Bean
  static SchemaCheck smartSchemaCheck(Environment environment) {
    return new SchemaCheck(environment);
  }

  @Bean
  Units smartUnits(ConfigurableListableBeanFactory beans) {
    return new Units(beans);
  }

  @Bean
  @ConditionalOnMissingBean
  ActorSource smartActorSource(BeanFactory beans) {
    return new CurrentUser(beans);
  }

  @Bean
  @ConditionalOnMissingBean
  SmartSession smartSession(Units units) {
    return BoundCalls.session(units);
  }

  @Bean
  @ConditionalOnMissingBean
  History smartHistory(Units units) {
    return BoundCalls.session(units).history();
  }

  @Bean
  @ConditionalOnMissingBean
  Trash smartTrash(Units units) {
    return BoundCalls.session(units).trash();
  }

  @Bean
  @ConditionalOnMissingBean
  Tags smartTags(Units units) {
    return BoundCalls.session(units).tags();
  }

  @Bean
  @ConditionalOnMissingBean
  SmartMaintenance smartMaintenance(Units units) {
    return LateMaintenance.of(units);
  }

  @Bean
  MaintenanceSchedule smartMaintenanceSchedule(
      Environment environment, ObjectProvider<SmartMaintenance> maintenance) {
    return new MaintenanceSchedule(
        environment.getProperty(MaintenanceSchedule.PROPERTY, ""), maintenance::getObject);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {
    @Bean
    Meters smartMeters(ObjectProvider<MeterRegistry> registries, Units units) {
      return new Meters(registries, units);
    }
  }
}
