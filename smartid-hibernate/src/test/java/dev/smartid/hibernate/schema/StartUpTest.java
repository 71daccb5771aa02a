package dev.smartid.hibernate.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.Versioned;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Table;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.AnyDiscriminatorValue;
import org.hibernate.annotations.AnyKeyJavaClass;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.ManyToAny;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.annotations.SQLDelete;
import org.hibernate.annotations.SoftDelete;
import org.hibernate.resource.transaction.backend.jta.internal.JtaTransactionCoordinatorBuilderImpl;
import org.junit.jupiter.api.Test;

/** A wrong or unsupported mapping stops start-up, with the culprit and the remedy. */
@OnEveryDatabase
@SuppressWarnings("UnusedVariable") // Hibernate reads the fields
class StartUpTest {
  @org.junit.jupiter.params.Parameter Database database;

  @MappedSuperclass
  abstract static class Keyed {
    @Id Long id;
  }

  interface Types {
    @Entity(name = "Sale")
    @SmartEntity("order")
    class Sale extends Keyed {}

    @Entity(name = "Purchase")
    @SmartEntity("order")
    class Purchase extends Keyed {}

    @Entity(name = "Message")
    @SmartEntity
    class Message extends Keyed {}

    @Entity(name = "Odd")
    @SmartEntity("odd-one")
    class Odd extends Keyed {}

    @Entity(name = "Base")
    class Base extends Keyed {}

    @Entity(name = "Sub")
    @SmartEntity
    class Sub extends Base {}

    @Entity(name = "Email")
    @SmartEntity
    class Email {
      @Id
      @ComposedId(parent = "mesage")
      SmartId id;
    }
  }

  interface Ids {
    @Entity(name = "Forgotten")
    class Forgotten {
      @Id @GeneratedSmartId SmartId id;
    }

    @Entity(name = "Numeric1")
    @SmartEntity
    class Numeric1 {
      @Id @GeneratedSmartId Long id;

      @ComposedId(parent = "dated")
      SmartId other;
    }

    @Entity(name = "Dated")
    @SmartEntity
    class Dated {
      @Id Float id;
    }

    @Embeddable
    record Pair(Long a, Float b) {}

    @Entity(name = "Paired")
    @SmartEntity
    class Paired {
      @EmbeddedId Pair id;
    }

    @Entity(name = "Reply")
    @SmartEntity
    class Reply {
      @Id
      @ComposedId(parent = "dated")
      SmartId id;

      @ManyToOne Dated first;
      @ManyToOne Dated second;
    }

    @Entity(name = "Quote")
    @SmartEntity
    class Quote {
      @Id
      @ComposedId(parent = "dated", via = "nothing")
      @GeneratedSmartId
      SmartId id;
    }
  }

  interface Fields {
    @Embeddable
    class Oauth {
      String refreshToken;
    }

    @Entity(name = "Login")
    @SmartEntity
    class Login extends Keyed {
      String passwordHash;
      String CLIENT_SECRET;
      String apiKey;
      String secretary;
      @NotVersioned String password;
      @Versioned @NotVersioned String undecided;
      @Embedded Oauth oauth;

      @ColumnTransformer(read = "concat(lower(shouted), secretary, 'apiKey')")
      String shouted;

      @Column(name = "smartid_version")
      Long counter;
    }
  }

  interface Anys {
    @Entity(name = "Clip")
    @SmartEntity
    class Clip {
      @Id Long id;
    }

    @Entity(name = "Reel")
    class Reel {
      @Id Long id;

      @ManyToAny
      @OrderColumn
      @AnyKeyJavaClass(Long.class)
      @JoinTable(name = "Reel_ordered", inverseJoinColumns = @JoinColumn(name = "item_id"))
      @Column(name = "item_type")
      @AnyDiscriminatorValue(discriminator = "C", entity = Clip.class)
      List<Object> ordered;

      @ManyToAny
      @AnyKeyJavaClass(String.class)
      @JoinTable(name = "Reel_wider", inverseJoinColumns = @JoinColumn(name = "item_id"))
      @Column(name = "item_type")
      @AnyDiscriminatorValue(discriminator = "C", entity = Clip.class)
      List<Object> wider;

      @ManyToAny
      @AnyKeyJavaClass(Long.class)
      @JoinTable(name = "Reel_unlisted", inverseJoinColumns = @JoinColumn(name = "item_id"))
      @Column(name = "item_type")
      List<Object> unlisted;
    }
  }

  interface Deletes {
    @Entity(name = "Custom")
    @SmartEntity
    @SQLDelete(sql = "delete from Custom where id = ?")
    class Custom extends Keyed {}

    @Entity(name = "Soft")
    @SmartEntity
    @SoftDelete
    class Soft extends Keyed {}

    @Entity(name = "Shadow")
    @Table(name = "Custom")
    class Shadow extends Keyed {}
  }

  interface Associations {
    @Entity(name = "Owner")
    @SmartEntity
    class Owner extends Keyed {
      @Formula("(select count(o.id) from Plain p left join Owner o on o.id = p.owner_id)")
      int counted;

      @Formula("(select count(*) from `Owner`)")
      int quoted;

      @OneToMany(mappedBy = "owner", orphanRemoval = true)
      List<Plain> orphans;

      @OneToMany
      @JoinColumn(name = "boss")
      @OrderColumn
      Owner[] ranked;

      @ManyToOne
      @OnDelete(action = OnDeleteAction.CASCADE)
      Plain landlord;

      @ManyToOne(cascade = {CascadeType.PERSIST, CascadeType.MERGE, CascadeType.REFRESH})
      Plain harmless;
    }

    @Entity(name = "Plain")
    class Plain extends Keyed {
      @ManyToOne(cascade = CascadeType.ALL)
      Owner owner;
    }
  }

  interface Levels {
    @Entity(name = "Land")
    @SmartEntity
    class Land extends Keyed {
      @OneToMany(orphanRemoval = true)
      List<Town> towns;
    }

    @Entity(name = "Town")
    class Town extends Keyed {
      @OneToOne(cascade = CascadeType.ALL)
      House hall;
    }

    @Entity(name = "House")
    class House extends Keyed {}

    @Entity(name = "Room")
    class Room {
      @Id Long number;

      @Id
      @ManyToOne
      @OnDelete(action = OnDeleteAction.CASCADE)
      House house;

      @OneToOne(cascade = CascadeType.REMOVE)
      Lamp lamp;
    }

    @Entity(name = "Lamp")
    @SmartEntity(keep = Keep.HISTORY)
    class Lamp extends Keyed {}

    @Entity(name = "Realm")
    class Realm extends Keyed {
      @OneToOne(cascade = CascadeType.REMOVE)
      Land land;
    }
  }

  private List<String> faults(List<Class<?>> classes, Map<String, Object> settings) {
    try (Scratch scratch = database.createScratch()) {
      return DatabaseTest.causeOf(
              MappingRefusedException.class, () -> new Unit(scratch, classes, settings).close())
          .faults();
    }
  }

  /** Each pattern must match one fault, and no fault be left over. */
  private void assertFaults(Class<?> model, String... patterns) {
    List<String> faults = faults(DatabaseTest.entitiesIn(model), Map.of());
    assertThat(patterns)
        .allSatisfy(
            pattern ->
                assertThat(faults).anyMatch(fault -> fault.matches(pattern + ".*"), pattern));
    assertThat(faults).hasSameSizeAs(patterns);
  }

  @Test
  void typesMustBeValidDistinctAndKnown() {
    assertFaults(
        Types.class,
        ".*Purchase and .*Sale: have the same type 'order'.*Known types: email, message",
        "Email.id: unknown parent type 'mesage'. Known types: email, message",
        "Odd: .*odd-one",
        "Sub: .*Move it to Base");
  }

  @Test
  void idAnnotationsMustFitTheirField() {
    assertFaults(
        Ids.class,
        "Forgotten.id: .*Add @SmartEntity",
        "Numeric1.id: is a Long",
        "Numeric1.other: .*is not the id",
        "Dated.id: has an id that cannot be written",
        "Paired.id: has an id that cannot be written",
        "Reply.id: first and second .*via",
        "Quote.id: via names 'nothing'",
        "Quote.id: has both");
  }

  @Test
  void aManyToAnyMustBeAbleToHideTrashedMembers() {
    assertFaults(
        Anys.class,
        "Reel.ordered: .*without @OrderColumn",
        "Reel.wider: has a key of another type than the id of Clip",
        "Reel.unlisted: .*@AnyDiscriminatorValue");
  }

  @Test
  void fieldsMustBeSafeToVersion() {
    assertFaults(
        Fields.class,
        "Login.passwordHash: .*@NotVersioned, or @Versioned",
        "Login.CLIENT_SECRET: is named like a secret",
        "Login.apiKey: is named like a secret",
        "Login.oauth.refreshToken: is named like a secret",
        "Login.undecided: has both",
        "Login.shouted: has a @ColumnTransformer that also reads the column secretary",
        "Login: maps the column smartid_version");
  }

  @Test
  void noOtherWayOfDeletingMayRemain() {
    assertFaults(
        Deletes.class,
        "Custom: has @SQLDelete",
        "Soft: has Hibernate's @SoftDelete",
        "Shadow: maps the table of Custom");
  }

  @Test
  void associationsMustNotLoseRows() {
    assertFaults(
        Associations.class,
        "Owner.orphans: cascades remove .*Add @SmartEntity to Plain",
        "Plain.owner: cascades remove .*Add @SmartEntity to Plain",
        "Owner.ranked: is an array",
        "Owner.landlord: has @OnDelete.*Add @SmartEntity to Plain",
        "Owner.quoted: .*Give the table an alias",
        "Owner.counted: .*Add 'o.smartid_trashed = 0' to the condition of that join");
  }

  @Test
  void oneStartNamesEveryLevelOfACascade() {
    assertFaults(
        Levels.class,
        "Land.towns: .*Add @SmartEntity to Town",
        "Town.hall: .*once Town has a trash. Add @SmartEntity to House",
        "Room.house: has @OnDelete.*Add @SmartEntity to Room",
        "Room.lamp: .*Lamp is deleted for good, as it has Keep.HISTORY",
        "Realm.land: .*Add @SmartEntity to Realm");
  }

  @Test
  void settingsMustBeUsable() {
    List<Class<?>> model = List.of(Types.Message.class);
    assertThat(faults(model, Map.of("smartid.clock", "noon", "smartid.database", "oracle")))
        .satisfiesExactly(
            clock -> assertThat(clock).contains("smartid.clock", "java.time.Clock"),
            name -> assertThat(name).contains("'oracle'", "h2, postgresql, mariadb or mysql"));
    assertThat(faults(model, Map.of("hibernate.dialect", "org.hibernate.dialect.HSQLDialect")))
        .singleElement()
        .asString()
        .contains("HSQLDialect", "smartid.database");
    assertThat(
            faults(
                model,
                Map.of(
                    "hibernate.transaction.coordinator_class",
                    new JtaTransactionCoordinatorBuilderImpl() {},
                    "hibernate.dialect",
                    "org.hibernate.dialect.H2Dialect")))
        .singleElement()
        .asString()
        .contains("JTA");
    assertThat(
            faults(model, Map.of("smartid.listeners", "no.such.Listener", "smartid.upgrades", 7)))
        .satisfiesExactly(
            listeners -> assertThat(listeners).contains("smartid.listeners", "no.such.Listener"),
            upgrades -> assertThat(upgrades).contains("DocumentUpgrade"));
  }

  @Test
  void theDatabaseSettingIgnoresCaseAndBlanks() {
    try (Scratch scratch = database.createScratch();
        Unit unit =
            new Unit(
                scratch,
                List.of(Types.Message.class),
                Map.of("smartid.database", " " + database.name() + " "))) {
      assertThat(unit.count("smartid_history")).isZero();
    }
  }
}
