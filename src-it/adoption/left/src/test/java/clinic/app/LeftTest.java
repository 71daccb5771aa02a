package clinic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import clinic.model.Owner;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;

/** The release from before the library, on the schema and data of the one with it. */
class LeftTest {
  @Test
  void theOldReleaseSeesTheTrashUntilAMigrationEmptiesIt() {
    try (ConfigurableApplicationContext context = SpringApplication.run(Clinic.class)) {
      Owners owners = context.getBean(Owners.class);
      owners.save(owner("zoe@example.com"));

      assertThat(owners.count()).isEqualTo(4);
    }

    try (ConfigurableApplicationContext context =
        SpringApplication.run(
            Clinic.class, "--spring.flyway.locations=filesystem:../migrations,classpath:leave")) {
      Owners owners = context.getBean(Owners.class);

      assertThat(owners.count()).isEqualTo(3);
      assertThatThrownBy(() -> owners.save(owner("zoe@example.com")))
          .isInstanceOf(DataIntegrityViolationException.class);
    }
  }

  private static Owner owner(String email) {
    Owner owner = new Owner();
    owner.email = email;
    return owner;
  }
}
