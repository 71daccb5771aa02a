package dev.smartid.spring.apps.atlas;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** An application with reference data, whose keys are assigned. */
@SpringBootApplication
@EnableJpaRepositories(considerNestedRepositories = true)
public class Atlas {
  @Entity(name = "Country")
  @SmartEntity
  public static class Country {
    @Id public String code;
    public String name;

    public static Country of(String code, String name) {
      Country country = new Country();
      country.code = code;
      country.name = name;
      return country;
    }
  }

  public interface Countries extends JpaRepository<Country, String> {}
}
