package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A part of a collection's elements that is left out of the history. */
class UnversionedElementTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Keyring")
  static class Keyring {
    @Id Long id = 1L;
    @Version Long lockNumber;
    @ElementCollection List<Login> logins = new ArrayList<>();
  }

  @Embeddable
  static class Login {
    String site;
    @NotVersioned String secret;

    Login() {}

    Login(String site, String secret) {
      this.site = site;
      this.secret = secret;
    }
  }

  private SmartId id;

  @BeforeEach
  void fill() {
    Keyring keyring = new Keyring();
    keyring.logins.add(new Login("mail", "first"));
    id = save(keyring);
  }

  @Test
  void aChangeToItAloneMakesNoVersion() {
    edit(Keyring.class, id, keyring -> keyring.logins.set(0, new Login("mail", "second")));
    assertThat(versions(id)).hasSize(1);
    assertThat(unit.sql("select secret from Keyring_logins")).containsExactly("second");
  }

  @Test
  void revertLeavesItAsItIs() {
    edit(Keyring.class, id, keyring -> keyring.logins.add(new Login("bank", "other")));
    tx(em -> smart(em).history().revert(Keyring.class, id, 1));
    assertThat(unit.sql("select secret from Keyring_logins")).containsExactly("first");
  }
}
