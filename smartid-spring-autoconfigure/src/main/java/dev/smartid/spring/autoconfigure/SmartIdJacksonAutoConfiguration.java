package dev.smartid.spring.autoconfigure;

import dev.smartid.spring.SmartIdJackson2Module;
import dev.smartid.spring.SmartIdJacksonModule;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Offers the module for each Jackson that is present, which Spring Boot adds to its mappers. */
@AutoConfiguration
public final class SmartIdJacksonAutoConfiguration {
  SmartIdJacksonAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "tools.jackson.databind.ObjectMapper")
  static class Jackson3 {
    @Bean
    @ConditionalOnMissingBean
    SmartIdJacksonModule smartIdJacksonModule() {
      return new SmartIdJacksonModule();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "com.fasterxml.jackson.databind.ObjectMapper")
  static class Jackson2 {
    @Bean
    @ConditionalOnMissingBean
    SmartIdJackson2Module smartIdJackson2Module() {
      return new SmartIdJackson2Module();
    }
  }
}
