package dev.smartid.spring.apps.payments;

import dev.smartid.spring.testing.Node;
import dev.smartid.spring.testing.SignIn;
import dev.smartid.testing.ManualClock;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.View;

/** An application that takes payments. It also runs as a process of its own. */
@SpringBootApplication
@Import(SignIn.class)
@EnableMethodSecurity
public class Payments {
  public static void main(String[] arguments) throws IOException {
    Node.serve(Payments.class, arguments);
  }

  @Bean
  ManualClock clock() {
    return new ManualClock();
  }

  /** Signs in as a hand-written token filter does, with a new object for each request. */
  @Bean
  Filter tokens() {
    return (request, response, chain) -> {
      String token = ((HttpServletRequest) request).getHeader("Token");
      if (token != null) {
        Account account = new Account();
        account.id = Long.valueOf(token);
        SecurityContextHolder.getContext()
            .setAuthentication(
                UsernamePasswordAuthenticationToken.authenticated(
                    account.id == 0 ? new Object() : account, null, List.of()));
      }
      chain.doFilter(request, response);
    };
  }

  @Bean
  View receipt() {
    return new View() {
      @Override
      public String getContentType() {
        return "text/html;charset=UTF-8";
      }

      @Override
      public void render(
          Map<String, ?> model, HttpServletRequest request, HttpServletResponse response)
          throws IOException {
        response.setContentType(getContentType());
        response.getWriter().print("<p>Reçu " + model.get("id"));
      }
    };
  }

  /** The tenant is in a header. */
  public static class Tenants implements CurrentTenantIdentifierResolver<String> {
    @Override
    public String resolveCurrentTenantIdentifier() {
      String tenant =
          RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
              ? current.getRequest().getHeader("Tenant")
              : null;
      return tenant == null ? "main" : tenant;
    }

    @Override
    public boolean validateExistingCurrentSessions() {
      return false;
    }
  }
}
