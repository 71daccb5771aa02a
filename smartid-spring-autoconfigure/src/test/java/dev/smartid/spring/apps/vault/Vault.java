package dev.smartid.spring.apps.vault;

import dev.smartid.spring.Idempotent;
import dev.smartid.spring.testing.SignIn;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.UUID;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchyImpl;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application whose one user has the authorities that a header names. */
@SpringBootApplication
@Import(SignIn.class)
@EnableMethodSecurity
@RestController
public class Vault {
  @Bean
  static RoleHierarchy roles() {
    return RoleHierarchyImpl.fromHierarchy("ROLE_MANAGER > ROLE_TELLER");
  }

  @Bean
  static Filter authorities() {
    return (request, response, chain) -> {
      String names = ((HttpServletRequest) request).getHeader("Authorities");
      SecurityContextHolder.getContext()
          .setAuthentication(
              UsernamePasswordAuthenticationToken.authenticated(
                  "ann", null, AuthorityUtils.commaSeparatedStringToAuthorityList(names)));
      chain.doFilter(request, response);
    };
  }

  @PostMapping("/open")
  @Idempotent
  @PreAuthorize("hasRole('TELLER')")
  public String open() {
    return UUID.randomUUID().toString();
  }
}
