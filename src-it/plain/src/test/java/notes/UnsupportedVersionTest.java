package notes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.smartid.SmartIdException;
import jakarta.persistence.Persistence;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Runs on Hibernate versions that the library does not support. */
class UnsupportedVersionTest {
  @Test
  void aPersistenceUnitIsRefused() {
    assertRefused(() -> Persistence.createEntityManagerFactory("notes").close());
  }

  @Test
  void aNativeBootstrapWithoutSmartEntitiesIsRefused() {
    assertRefused(
        () ->
            new Configuration()
                .setProperty("jakarta.persistence.jdbc.url", "jdbc:h2:mem:empty")
                .buildSessionFactory()
                .close());
  }

  private static void assertRefused(Executable startUp) {
    Throwable cause = assertThrows(RuntimeException.class, startUp);
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    assertInstanceOf(SmartIdException.class, cause);
    assertEquals(
        "SmartId does not support Hibernate %s. Supported versions: 6.6, 7.1, 7.2, 7.3, 7.4. Use one of those, or remove smartid-hibernate from the dependencies."
            .formatted(System.getProperty("orm.version")),
        cause.getMessage());
  }
}
