package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.Versioned;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** Which fields start-up takes for secrets, and that the history does not hand them back. */
@OnEveryDatabase
class SecretFieldsTest {
  private static final SmartId ANN = SmartId.parse("member@1");

  @Parameter Database database;

  @MappedSuperclass
  static class Keyed {
    @Id Long id = 1L;
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface JsonbTransient {}

  @Retention(RetentionPolicy.RUNTIME)
  @JacksonAnnotationsInside
  @JsonIgnore
  @interface Internal {}

  interface Named {
    @Embeddable
    class Hashed {
      String digits;
    }

    @Embeddable
    class Card {
      String holder;
      String cvv2;
    }

    class Connection {
      public String host;
      public String apiKey;
    }

    @Entity(name = "Member")
    @SmartEntity
    class Member extends Keyed {
      String resetKey;
      UUID activationKey;
      String ccCvv;
      int pin;
      Integer otp;
      byte[] totpSeed;
      char[] pwd;
      String verification_code;
      String securityAnswer;
      String accesstoken;
      @Embedded Hashed password;
      @ElementCollection Set<String> recoveryCodes;
      @ElementCollection List<Card> cards;

      @JdbcTypeCode(SqlTypes.JSON)
      Connection mail;
    }
  }

  interface Hidden {
    @Embeddable
    class Door {
      @JsonIgnore String combination;
      String colour;
    }

    @Embeddable
    class Safe {
      String dial;
    }

    @MappedSuperclass
    @JsonIgnoreProperties("inherited")
    class Base extends Keyed {
      String inherited;
    }

    @Entity(name = "Member")
    @SmartEntity
    class Member extends Base {
      @JsonIgnore String onField;
      String onGetter;

      @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
      byte[] writeOnly;

      @JsonbTransient String jsonb;
      @Internal String bundled;
      @JsonIgnore @ElementCollection Map<String, String> answers;
      @Embedded Door door;
      @ElementCollection List<Door> doors;

      @JsonIgnoreProperties("dial")
      @Embedded
      Safe safe;

      @JsonIgnore
      String getOnGetter() {
        return onGetter;
      }
    }
  }

  interface Ordinary {
    @Embeddable
    class Position {
      double north;
      double east;
    }

    record Money(long cents) {}

    class InCents implements AttributeConverter<Money, Long> {
      @Override
      public Long convertToDatabaseColumn(Money money) {
        return money == null ? null : money.cents();
      }

      @Override
      public Money convertToEntityAttribute(Long cents) {
        return cents == null ? null : new Money(cents);
      }
    }

    @Entity(name = "Member")
    @SmartEntity
    @JsonIgnoreProperties(value = "createdBy", allowGetters = true)
    class Member extends Keyed {
      boolean credentialsNonExpired;
      Instant passwordChangedAt;
      int tokenCount;
      Long promptTokens;
      int pinAttempts;
      DayOfWeek tokenDay;
      String tokenType;
      String sortKey;
      String publicKey;
      String shipping;
      String opinion;
      String footprint;
      String secretary;
      String countryCode;
      String boardingPass;
      String createdBy;
      @Embedded Position pin;
      @ManyToOne Member secretSanta;
      @JsonIgnore @ManyToOne Member boss;
      @JsonIgnore boolean locked;
      @JsonIgnore int failedLogins;
      @JsonIgnore Instant seen;
      @JsonIgnore @ElementCollection Set<DayOfWeek> workdays;

      @JsonIgnore
      @Convert(converter = InCents.class)
      Money salary;

      @JsonIgnore(false)
      String shown;

      @JsonProperty(access = JsonProperty.Access.READ_ONLY)
      String computed;

      @NotVersioned String resetKey;
      @Versioned @JsonIgnore String remark;
    }
  }

  @Test
  void startUpAsksAboutFieldsNamedLikeSecrets() {
    assertThat(askedAbout(Named.class))
        .containsExactlyInAnyOrder(
            "resetKey",
            "activationKey",
            "ccCvv",
            "pin",
            "otp",
            "totpSeed",
            "pwd",
            "verification_code",
            "securityAnswer",
            "accesstoken",
            "password",
            "recoveryCodes",
            "cards.cvv2",
            "mail");
  }

  @Test
  void startUpAsksAboutFieldsHiddenFromJson() {
    assertThat(askedAbout(Hidden.class))
        .containsExactlyInAnyOrder(
            "inherited",
            "onField",
            "onGetter",
            "writeOnly",
            "jsonb",
            "bundled",
            "answers",
            "door.combination",
            "doors.combination",
            "safe");
  }

  @Test
  void flagsCountsTimesAndOrdinaryNamesStart() {
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, DatabaseTest.entitiesIn(Ordinary.class), Map.of())) {
      unit.run(em -> em.persist(new Ordinary.Member()));
      assertThat(unit.call(em -> SmartSession.of(em).history().versions(ANN)).get(0).json())
          .contains("credentialsNonExpired", "tokenCount", "remark")
          .doesNotContain("resetKey");
    }
  }

  private List<String> askedAbout(Class<?> model) {
    try (Scratch scratch = database.createScratch()) {
      List<String> faults =
          DatabaseTest.causeOf(
                  MappingRefusedException.class,
                  () -> new Unit(scratch, DatabaseTest.entitiesIn(model), Map.of()).close())
              .faults();
      assertThat(faults).allMatch(fault -> fault.contains("Add @NotVersioned, or @Versioned"));
      return faults.stream()
          .map(fault -> fault.substring("Member.".length(), fault.indexOf(':')))
          .toList();
    }
  }

  interface Kept {
    @Embeddable
    class Device {
      String label;
      @Versioned String unlockCode;
    }

    @Entity(name = "Member")
    @SmartEntity
    class Member extends Keyed {
      String city;
      @Versioned String resetKey;
      @Embedded Device phone;
      @ElementCollection List<Device> devices = new ArrayList<>();

      @Versioned(secret = false)
      @JsonIgnore
      String remark;

      void set(String value) {
        city = value;
        remark = value;
        resetKey = "secret " + value;
        phone = new Device();
        phone.label = value;
        phone.unlockCode = resetKey;
        devices.clear();
        devices.add(new Device());
        devices.get(0).label = value;
        devices.get(0).unlockCode = resetKey;
      }
    }
  }

  interface LeftOut {
    @Embeddable
    class Gadget {
      String label;
      @NotVersioned String unlockCode;
    }

    @Entity(name = "Member")
    @SmartEntity
    class Member extends Keyed {
      String city;
      @NotVersioned String resetKey;
      @Embedded Gadget phone;
      @ElementCollection List<Gadget> devices = new ArrayList<>();
      String remark;
    }
  }

  private static Unit withTwoVersions(Scratch scratch) {
    Unit unit = new Unit(scratch, List.of(Kept.Member.class), Map.of());
    Kept.Member member = new Kept.Member();
    member.set("old");
    unit.run(em -> em.persist(member));
    unit.run(em -> em.find(Kept.Member.class, 1L).set("new"));
    return unit;
  }

  @Test
  void aSecretInOldVersionsStaysThereOnceItIsNotVersioned() {
    try (Scratch scratch = database.createScratch()) {
      withTwoVersions(scratch).close();
      try (Unit unit =
          new Unit(
              scratch, List.of(LeftOut.Member.class), Map.of("hibernate.hbm2ddl.auto", "none"))) {
        unit.run(
            em -> {
              History history = SmartSession.of(em).history();
              LeftOut.Member copy = history.at(LeftOut.Member.class, ANN, 1).orElseThrow();
              assertThat(copy.resetKey).isNull();
              assertThat(copy.phone.unlockCode).isNull();
              assertThat(copy.devices.get(0).unlockCode).isNull();
              assertThat(history.diff(ANN, 0, 1).toString())
                  .contains("old")
                  .doesNotContain("secret");
              assertThat(history.diff(ANN, 1, 2).toString())
                  .contains("old")
                  .doesNotContain("secret");

              LeftOut.Member member = history.revert(LeftOut.Member.class, ANN, 1);
              assertThat(member.city).isEqualTo("old");
              assertThat(member.resetKey).isEqualTo("secret new");
              assertThat(member.phone.unlockCode).isEqualTo("secret new");
              assertThat(member.devices.get(0).unlockCode).isNotEqualTo("secret old");
            });

        for (String field : List.of("resetKey", "phone.unlockCode", "devices.unlockCode")) {
          SmartMaintenance.of(unit.factory()).redactHistory("member", field);
        }
        List<EntityVersion> versions = unit.call(em -> SmartSession.of(em).history().versions(ANN));
        assertThat(versions).hasSize(3).noneMatch(version -> version.json().contains("secret"));
      }
    }
  }
}
