package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ConstraintMode;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.SecondaryTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.annotations.SecondaryRow;
import org.junit.jupiter.api.Test;

/** Using a key again removes no more than a real delete would have. */
class KeyReuseMappingsTest extends DatabaseTest {
  private static final SmartId STORE = SmartId.of("store", 1);

  @Entity(name = "Store")
  @SmartEntity
  @SecondaryTable(name = "ranking", foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
  @SecondaryRow(table = "ranking", owned = false)
  static class Store {
    @Id Long id = 1L;

    @Column(table = "ranking", insertable = false, updatable = false)
    Integer place;

    @OneToMany
    @JoinColumn(name = "subject", foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    @SQLRestriction("topic = 'store'")
    Set<Remark> remarks = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "subject", foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    @SQLRestriction("topic = 'store'")
    Set<Photo> photos = new HashSet<>();

    @OneToMany
    @JoinColumn(
        name = "store",
        insertable = false,
        updatable = false,
        foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    Set<Receipt> receipts = new HashSet<>();

    @ElementCollection
    @CollectionTable(
        name = "codes",
        joinColumns = @JoinColumn(name = "subject"),
        foreignKey = @ForeignKey(ConstraintMode.NO_CONSTRAINT))
    @Column(name = "code")
    @SQLRestriction("code like 's%'")
    Set<String> codes = new HashSet<>();
  }

  @Entity(name = "Remark")
  static class Remark {
    @Id Long id;
    String topic;
  }

  @Entity(name = "Photo")
  @SmartEntity
  static class Photo {
    @Id Long id;
    String topic;
  }

  @Entity(name = "Receipt")
  static class Receipt {
    @Id Long id = 1L;
    Long store = 1L;
  }

  @Entity(name = "Animal")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Animal {
    @Id Long id = 1L;
  }

  @Entity(name = "Dog")
  static class Dog extends Animal {}

  @Entity(name = "Puppy")
  static class Puppy extends Dog {}

  private void useTheKeyAgain() {
    remove(STORE);
    save(new Store());
  }

  @Test
  void membersOutsideARestrictionKeepTheirOwner() {
    save(new Store());
    for (String table : List.of("Remark", "Photo")) {
      unit.sql(
          "insert into %s (id, topic, subject) values (1, 'store', 1), (2, 'product', 1)"
              .formatted(table));
    }
    SmartMaintenance.of(unit.factory()).baseline();

    useTheKeyAgain();

    assertThat(unit.sql("select topic from Remark where subject = 1")).containsExactly("product");
    assertThat(unit.sql("select topic from Photo where subject = 1")).containsExactly("product");
  }

  @Test
  void elementsOutsideARestrictionStay() {
    save(new Store());
    unit.sql("insert into codes (subject, code) values (1, 's1'), (1, 'p1')");

    useTheKeyAgain();

    assertThat(unit.sql("select code from codes")).containsExactly("p1");
  }

  @Test
  void anEraseLeavesThemToo() {
    save(new Store());
    unit.sql("insert into codes (subject, code) values (1, 's1'), (1, 'p1')");

    SmartMaintenance.of(unit.factory()).erase(STORE);

    assertThat(unit.sql("select code from codes")).containsExactly("p1");
  }

  @Test
  void theMembersOfAReadOnlyCollectionKeepTheKey() {
    save(new Store(), new Receipt());

    assertThat(causeOf(TrashedException.class, this::useTheKeyAgain))
        .hasMessageContaining("Store.receipts");

    assertThat(query("select store from Receipt")).isEqualTo(List.of(1L));
  }

  @Test
  void aSecondaryRowThatItDoesNotOwnStays() {
    save(new Store());
    unit.sql("insert into ranking (id, place) values (1, 3)");

    useTheKeyAgain();

    assertThat(unit.count("ranking where place = 3")).isEqualTo(1);
  }

  @Test
  void theOldEntityMayBeSeveralClassesDown() {
    remove(save(new Puppy()));

    save(new Animal());

    assertThat(query("from Animal")).singleElement().isExactlyInstanceOf(Animal.class);
  }
}
