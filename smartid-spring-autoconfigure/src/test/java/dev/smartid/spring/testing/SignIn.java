package dev.smartid.spring.testing;

import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.password.NoOpPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.SecurityFilterChain;

/** Anybody can sign in with the password "secret", and nobody has to. */
public class SignIn {
  @Bean
  @ConditionalOnWebApplication
  SecurityFilterChain security(HttpSecurity http) throws Exception {
    return http.csrf(csrf -> csrf.disable())
        .sessionManagement(sessions -> sessions.enableSessionUrlRewriting(true))
        .httpBasic(Customizer.withDefaults())
        .build();
  }

  @Bean
  UserDetailsService users() {
    return name -> User.withUsername(name).password("secret").roles("USER").build();
  }

  @Bean
  PasswordEncoder passwords() {
    return NoOpPasswordEncoder.getInstance();
  }
}
