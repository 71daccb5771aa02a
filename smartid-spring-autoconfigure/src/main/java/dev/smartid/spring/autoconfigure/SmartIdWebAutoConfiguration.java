package dev.smartid.spring.autoconfigure;

import dev.smartid.SmartId;
import dev.smartid.spring.internal.web.ProblemResolver;
import jakarta.persistence.PersistenceException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.convert.converter.Converter;
import org.springframework.dao.DataAccessException;
import org.springframework.format.FormatterRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Lets Spring MVC bind ids, and answer the library's exceptions with problem details. */
@AutoConfiguration
@ConditionalOnClass({WebMvcConfigurer.class, DataAccessException.class, PersistenceException.class})
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public final class SmartIdWebAutoConfiguration {
  SmartIdWebAutoConfiguration() {}

  /** Of two converters, the one that is added later wins. */
  @Bean
  @Order(Ordered.HIGHEST_PRECEDENCE)
  WebMvcConfigurer smartIdBinding() {
    return new WebMvcConfigurer() {
      @Override
      public void addFormatters(FormatterRegistry registry) {
        registry.addConverter(new IdConverter());
      }
    };
  }

  @Bean
  ProblemResolver smartProblemResolver(ApplicationContext context) {
    return new ProblemResolver(context);
  }

  /** An empty form field is no id, as it is no number. */
  private static final class IdConverter implements Converter<String, @Nullable SmartId> {
    @Override
    public @Nullable SmartId convert(String text) {
      return text.isBlank() ? null : SmartId.parse(text);
    }
  }
}
