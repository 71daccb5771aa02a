package dev.smartid.testing;

import java.util.function.Supplier;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;

/** Gives each new session the tenant that a test has chosen. The tenant "root" sees all. */
public record TenantResolver(Supplier<String> current)
    implements CurrentTenantIdentifierResolver<String> {
  @Override
  public String resolveCurrentTenantIdentifier() {
    return current.get();
  }

  @Override
  public boolean validateExistingCurrentSessions() {
    return false;
  }

  @Override
  public boolean isRoot(String tenant) {
    return tenant.equals("root");
  }
}
