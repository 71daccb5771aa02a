package dev.smartid.spring.autoconfigure;

import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.spring.TimeTravel;
import dev.smartid.spring.internal.beans.DefaultTimeTravel;
import dev.smartid.spring.internal.beans.LazyMaintenance;
import dev.smartid.spring.internal.beans.RoutingSmartSession;
import dev.smartid.spring.internal.data.RevisionFragments;
import dev.smartid.spring.internal.feed.FeedConsumers;
import dev.smartid.spring.internal.metrics.FeedGauges;
import dev.smartid.spring.internal.metrics.MicrometerCounter;
import dev.smartid.spring.internal.scheduling.MaintenanceSchedule;
import dev.smartid.spring.internal.security.SpringActorSource;
import dev.smartid.spring.internal.units.JdbcUnderJta;
import dev.smartid.spring.internal.units.PersistenceUnits;
import dev.smartid.spring.internal.units.SchemaCheck;
import dev.smartid.spring.internal.units.SettingsPostProcessor;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import org.hibernate.SessionFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractAutowireCapableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.data.repository.history.RevisionRepository;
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
  static SettingsPostProcessor smartUnitSettings(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new SettingsPostProcessor(beans, environment);
  }

  @Bean
  static SchemaCheck smartSchemaCheck(Environment environment) {
    return new SchemaCheck(environment);
  }

  @Bean
  PersistenceUnits smartUnits(ConfigurableListableBeanFactory beans) {
    return new PersistenceUnits(beans);
  }

  @Bean
  JdbcUnderJta smartJdbcUnderJta(ConfigurableListableBeanFactory beans, PersistenceUnits units) {
    return new JdbcUnderJta(beans, units);
  }

  @Bean
  @ConditionalOnMissingBean
  ActorSource smartActorSource(BeanFactory beans) {
    return new SpringActorSource(beans);
  }

  @Bean
  @ConditionalOnMissingBean
  SmartSession smartSession(PersistenceUnits units) {
    return new RoutingSmartSession(units);
  }

  @Bean
  @ConditionalOnMissingBean
  History smartHistory(PersistenceUnits units) {
    return new RoutingSmartSession(units).history();
  }

  @Bean
  @ConditionalOnMissingBean
  TimeTravel smartTimeTravel(PersistenceUnits units, List<AbstractCacheInvoker> caching) {
    return new DefaultTimeTravel(units, caching);
  }

  @Bean
  @ConditionalOnMissingBean
  Trash smartTrash(PersistenceUnits units) {
    return new RoutingSmartSession(units).trash();
  }

  @Bean
  @ConditionalOnMissingBean
  Tags smartTags(PersistenceUnits units) {
    return new RoutingSmartSession(units).tags();
  }

  @Bean
  @ConditionalOnMissingBean
  SmartMaintenance smartMaintenance(PersistenceUnits units) {
    return new LazyMaintenance(units);
  }

  @Bean
  MaintenanceSchedule smartMaintenanceSchedule(
      Environment environment, ObjectProvider<SmartMaintenance> maintenance) {
    return new MaintenanceSchedule(
        environment.getProperty(MaintenanceSchedule.PROPERTY, ""), maintenance::getObject);
  }

  @Bean
  FeedConsumers smartFeedConsumers(
      ConfigurableListableBeanFactory beans, Environment environment, PersistenceUnits units) {
    return new FeedConsumers(beans, environment, units);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RevisionRepository.class)
  static class Revisions {
    @Bean
    static RevisionFragments smartRevisionFragments(ConfigurableListableBeanFactory beans) {
      return new RevisionFragments((AbstractAutowireCapableBeanFactory) beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {
    @Bean
    MicrometerCounter smartMeters(
        ObjectProvider<MeterRegistry> registries, PersistenceUnits units) {
      return new MicrometerCounter(registries, units);
    }

    @Bean
    FeedGauges smartFeedGauges(ObjectProvider<MeterRegistry> registries, FeedConsumers consumers) {
      return new FeedGauges(registries, consumers);
    }
  }
}
