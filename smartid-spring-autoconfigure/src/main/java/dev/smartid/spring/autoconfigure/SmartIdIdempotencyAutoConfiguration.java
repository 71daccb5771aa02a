package dev.smartid.spring.autoconfigure;

import dev.smartid.spring.Idempotent;
import dev.smartid.spring.internal.idempotency.ExpirySchedule;
import dev.smartid.spring.internal.idempotency.IdempotencyProperties;
import dev.smartid.spring.internal.idempotency.IdempotentHandlerAdapter;
import dev.smartid.spring.internal.idempotency.IdempotentHandlers;
import org.hibernate.SessionFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.web.servlet.HandlerAdapter;

/** Serves the handlers that have {@link Idempotent}. Without one, it adds no table. */
@AutoConfiguration
@ConditionalOnClass({
  HandlerAdapter.class,
  SessionFactory.class,
  AbstractEntityManagerFactoryBean.class
})
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@EnableConfigurationProperties(IdempotencyProperties.class)
public final class SmartIdIdempotencyAutoConfiguration {
  SmartIdIdempotencyAutoConfiguration() {}

  @Bean
  static IdempotentHandlers smartIdempotentOperations(ConfigurableListableBeanFactory beans) {
    return new IdempotentHandlers(beans);
  }

  @Bean
  IdempotentHandlerAdapter smartIdempotentAdapter(
      ConfigurableListableBeanFactory beans,
      IdempotentHandlers handlers,
      IdempotencyProperties properties) {
    return new IdempotentHandlerAdapter(beans, handlers, properties);
  }

  @Bean
  ExpirySchedule smartSweepSchedule(IdempotentHandlers handlers) {
    return new ExpirySchedule(handlers);
  }
}
