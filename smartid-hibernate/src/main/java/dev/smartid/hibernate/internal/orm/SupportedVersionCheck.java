package dev.smartid.hibernate.internal.orm;

import dev.smartid.SmartIdException;
import java.util.List;
import java.util.Optional;
import org.hibernate.Version;
import org.hibernate.boot.registry.selector.StrategyRegistration;
import org.hibernate.boot.registry.selector.StrategyRegistrationProvider;

/**
 * Stops start-up on a Hibernate version that is not supported. It registers no strategy: this is
 * just the first service that Hibernate calls, before any class of the library can fail to link. So
 * it must use nothing else from the library's internals.
 *
 * <p>A persistence unit without smart entities is refused too, as the library's services are loaded
 * for each one, before its entities are known.
 */
public final class SupportedVersionCheck implements StrategyRegistrationProvider {
  private static final List<String> SUPPORTED = List.of("6.6", "7.1", "7.2", "7.3", "7.4");

  @Override
  public Iterable<StrategyRegistration<?>> getStrategyRegistrations() {
    hibernateVersion().ifPresent(SupportedVersionCheck::check);
    return List.of();
  }

  private static void check(String version) {
    if (SUPPORTED.stream().noneMatch(series -> version.startsWith(series + "."))) {
      throw new SmartIdException(
          "SmartId does not support Hibernate %s. Supported versions: %s. Use one of those, or remove smartid-hibernate from the dependencies."
              .formatted(version, String.join(", ", SUPPORTED)));
    }
  }

  /**
   * Empty if it cannot be told. Older versions read their number from the jar's manifest, which is
   * not available on the module path, and is the application's own in a shaded jar.
   */
  private static Optional<String> hibernateVersion() {
    String reported = Version.getVersionString();
    if (!reported.matches("\\d+\\.\\d+\\..+")) {
      Module module = Version.class.getModule();
      return "org.hibernate.orm.core".equals(module.getName())
          ? module.getDescriptor().rawVersion()
          : Optional.empty();
    }
    Package manifest = Version.class.getPackage();
    boolean isOfAnotherJar =
        reported.equals(manifest.getImplementationVersion())
            && !"hibernate-core".equals(manifest.getImplementationTitle());
    return isOfAnotherJar ? Optional.empty() : Optional.of(reported);
  }
}
