package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartMaintenance;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.GeneratedColumn;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A redaction finds the field that is meant, with every copy of its data, or says why not. */
class RedactedFieldsTest extends RetentionTest {
  @Embeddable
  record Phone(String digits, @NotVersioned String note) {}

  @Entity(name = "Client")
  @SmartEntity
  static class Client {
    @Id Long id = 1L;
    String email = "Zoe@example.org";

    @GeneratedColumn("lower(email)")
    String lookup;

    String forename = "Zoe";
    String city = "Cork";
    @NotVersioned String hint;
    @ElementCollection List<Phone> phones = new ArrayList<>();
  }

  private static final SmartId ID = SmartId.of("client", 1);

  @Override
  protected Map<String, Object> settings() {
    DocumentUpgrade split =
        (version, document) -> {
          if (document.get("fullName") instanceof String name) {
            document.put("forename", name.split(" ", -1)[0]);
          }
          document.putIfAbsent("city", "unknown");
        };
    return Map.of("smartid.upgrades", split);
  }

  @BeforeEach
  void saveClient() {
    save(new Client());
    edit(Client.class, ID, client -> client.email = null);
  }

  private void addToFirstVersion(String member) {
    unit.sql(
        "update smartid_history set state = concat('{"
            + member
            + ",', substring(state, 2)) where version_number = 1");
  }

  @Test
  void aMisspeltFieldIsRefusedWithTheKnownOnes() {
    for (String typed : List.of("emial", "email.domain", "phones.digts")) {
      for (SmartMaintenance maintenance : List.of(maintenance(), maintenance().dryRun())) {
        assertThatThrownBy(() -> maintenance.redactHistory("client", typed))
            .isInstanceOf(SmartIdException.class)
            .hasMessageContainingAll(
                "'" + typed + "'", "city, email, forename, hint, lookup, phones");
      }
    }
    assertThatThrownBy(() -> maintenance().redact(SmartId.of("clinet", 1), "email"))
        .isInstanceOf(UnknownIdException.class)
        .hasMessageContaining("Known types: client");
    assertThat(maintenance().erasures(Paging.oldest(1))).isEmpty();
  }

  @Test
  void aFieldOfTheClassNeedNotBeInAnyVersion() {
    for (String field : List.of("hint", "phones.digits", "phones.note")) {
      assertThat(maintenance().redactHistory("client", field)).isEqualTo(new RedactReport(0, 0));
    }
    assertThat(maintenance().redactHistory(" Client ", " CITY ")).isEqualTo(new RedactReport(1, 1));
  }

  @Test
  void theRedactionOfADroppedFieldCanBeRepeated() {
    addToFirstVersion("\"ssn\":\"123\"");
    assertThat(maintenance().redactHistory("client", "ssn").versions()).isEqualTo(1);
    assertThat(maintenance().redactHistory("client", "ssn").versions()).isZero();
    assertThat(maintenance().redact(ID, "ssn").versions()).isZero();
  }

  @Test
  void redactFollowsAGeneratedColumn() {
    assertThatThrownBy(() -> maintenance().redact(ID, "lookup"))
        .hasMessageContaining("computes it");
    maintenance().redact(ID, "email");
    assertThat(versions(ID).get(0).json()).doesNotContain("example").contains("Cork");
  }

  @Test
  void redactHistoryFollowsAGeneratedColumn() {
    assertThat(maintenance().redactHistory("client", "email")).isEqualTo(new RedactReport(1, 0));
    assertThat(versions(ID).get(0).json()).doesNotContain("example").contains("Cork");
  }

  @Test
  void aFieldThatAnUpgradeWouldFillAgainIsRefusedWithItsSource() {
    addToFirstVersion("\"fullName\":\"Zoe Quinn\"");
    List<String> before = dump();
    assertThatThrownBy(() -> maintenance().redact(ID, "forename"))
        .hasMessageContainingAll("DocumentUpgrade", "from 'fullName'.");
    assertThatThrownBy(() -> maintenance().redactHistory("client", "forename"))
        .hasMessageContaining("from 'fullName'.");
    assertThat(dump()).isEqualTo(before);
    maintenance().redact(ID, "forename", "fullName");
    tx(
        em ->
            assertThat(smart(em).history().at(Client.class, ID, 1).orElseThrow().forename)
                .isNull());
  }

  @Test
  void aDefaultThatAnUpgradeGivesIsNoData() {
    assertThat(maintenance().redactHistory("client", "city").versions()).isEqualTo(1);
    assertThat(versions(ID).get(0).json()).doesNotContain("Cork");
  }
}
