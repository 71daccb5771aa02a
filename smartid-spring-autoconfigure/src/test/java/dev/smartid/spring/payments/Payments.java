package dev.smartid.spring.payments;

import dev.smartid.spring.SignIn;
import dev.smartid.testing.ManualClock;
import java.io.IOException;
import java.io.OutputStream;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** An application that takes payments. It also runs as a process of its own. */
@SpringBootApplication
@Import(SignIn.class)
public class Payments {
  public static void main(String[] arguments) throws IOException {
    String port =
        SpringApplication.run(Payments.class, arguments)
            .getEnvironment()
            .getProperty("local.server.port");
    System.out.println("port " + port);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0); // the test has gone
  }

  @Bean
  ManualClock clock() {
    return new ManualClock();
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
