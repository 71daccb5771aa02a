package dev.smartid.spring.internal.units;

import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.internal.bridge.SpringBridge;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.SessionFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.Environment;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Stops start-up if a persistence unit's database lacks what the library needs. Hibernate's own
 * validation would fail first, and name one column without its DDL, so it is put off until after
 * this check.
 */
public final class SchemaCheck implements BeanPostProcessor, SmartInitializingSingleton {
  private static final List<String> ACTIONS =
      List.of("jakarta.persistence.schema-generation.database.action", "hibernate.hbm2ddl.auto");

  private final boolean scriptsRunLater;
  private final Map<AbstractEntityManagerFactoryBean, Boolean> validateAfterCheck =
      new ConcurrentHashMap<>();

  public SchemaCheck(Environment environment) {
    this.scriptsRunLater =
        environment.getProperty("spring.jpa.defer-datasource-initialization", Boolean.class, false);
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String beanName) {
    if (bean instanceof AbstractEntityManagerFactoryBean unit) {
      Map<String, Object> settings = unit.getJpaPropertyMap();
      if (isOn(settings, "smartid.schema.check")
          && isOn(settings, "hibernate.boot.allow_jdbc_metadata_access")) {
        Optional<String> validation =
            ACTIONS.stream()
                .filter(settings::containsKey)
                .findFirst()
                .filter(
                    key -> "validate".equalsIgnoreCase(String.valueOf(settings.get(key)).strip()));
        validation.ifPresent(key -> settings.put(key, "none"));
        validateAfterCheck.put(unit, validation.isPresent());
      }
    }
    return bean;
  }

  /** Checks at once where it can, before any bean has used the persistence unit. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof AbstractEntityManagerFactoryBean unit
        && unit.getBootstrapExecutor() == null
        && !scriptsRunLater) {
      try {
        check(unit);
      } catch (RuntimeException e) {
        unit.destroy(); // Spring does not, for a bean that failed to start
        throw e;
      }
    }
    return bean;
  }

  @Override
  public void afterSingletonsInstantiated() {
    List.copyOf(validateAfterCheck.keySet()).forEach(this::check);
  }

  private void check(AbstractEntityManagerFactoryBean unit) {
    Boolean validate = validateAfterCheck.remove(unit);
    if (validate == null) {
      return;
    }
    EntityManagerFactory factory = unit.getNativeEntityManagerFactory();
    if (!PersistenceUnits.isHibernate(factory)) {
      return;
    }
    // Where each tenant has its own schema, start-up knows none of them.
    if (!SpringBridge.hasSchemaPerTenant(factory)) {
      SmartUnit.of(factory).checkSchema();
    }
    if (validate) {
      factory.unwrap(SessionFactory.class).getSchemaManager().validateMappedObjects();
    }
  }

  private static boolean isOn(Map<String, Object> settings, String key) {
    return !Boolean.FALSE.equals(
        DefaultConversionService.getSharedInstance().convert(settings.get(key), Boolean.class));
  }
}
