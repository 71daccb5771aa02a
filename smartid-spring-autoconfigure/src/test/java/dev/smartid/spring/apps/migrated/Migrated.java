package dev.smartid.spring.apps.migrated;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** An application that lists its entities itself. */
@SpringBootApplication
public class Migrated {
  @Bean
  PersistenceManagedTypes entities() {
    return PersistenceManagedTypes.of(Pet.class.getName());
  }
}
