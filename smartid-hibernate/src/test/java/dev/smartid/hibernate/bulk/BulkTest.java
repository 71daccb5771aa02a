package dev.smartid.hibernate.bulk;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.criteria.CriteriaDelete;
import jakarta.persistence.criteria.CriteriaUpdate;
import jakarta.persistence.criteria.Root;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** HQL and Criteria statements trash and version like any other write. */
class BulkTest extends DatabaseTest {
  @Entity(name = "Pet")
  @SmartEntity
  static class Pet {
    @Id @GeneratedValue Long id;
    String name;
    int age;
    @NotVersioned String chip;
    @Version int lockNumber;
    @ManyToOne Keeper keeper;
    @ElementCollection Set<String> tricks = new HashSet<>();
  }

  @Entity(name = "Keeper")
  @SmartEntity(whenReferenced = WhenReferenced.REFUSE)
  static class Keeper {
    @Id @GeneratedSmartId SmartId id;
    String name;
  }

  @Entity(name = "Collar")
  @SmartEntity
  static class Collar {
    @Id
    @ComposedId(parent = "pet")
    SmartId id;
  }

  @Entity(name = "Tally")
  static class Tally {
    @Id Long id;
    long total;
  }

  private Pet rex;
  private Pet tom;
  private Pet gone;

  private static Pet pet(String name, int age) {
    Pet pet = new Pet();
    pet.name = name;
    pet.age = age;
    return pet;
  }

  @BeforeEach
  void savePets() {
    rex = pet("Rex", 3);
    rex.tricks.add("sit");
    rex.keeper = new Keeper();
    rex.keeper.name = "Ann";
    tom = pet("Tom", 9);
    gone = pet("Gone", 3);
    remove(save(gone, rex.keeper, rex, tom));
  }

  @AfterEach
  void theTrashedRowIsUntouched() {
    assertThat(statuses(gone)).containsExactly(LIVE, TRASHED);
  }

  private int execute(String hql) {
    return get(em -> em.createQuery(hql).executeUpdate());
  }

  @Test
  void aDeleteTrashesEachRowOnItsOwnWithItsChildren() {
    SmartId collar = get(em -> smart(em).attach(rex, new Collar()).id);
    tx(
        em -> {
          smart(em).actor("ann");
          assertThat(em.find(Pet.class, tom.id)).isNotNull();
          assertThat(em.createQuery("delete from Pet").executeUpdate()).isEqualTo(2);
          assertThat(em.find(Pet.class, tom.id)).isNull();
        });
    assertThat(versions(collar))
        .extracting(EntityVersion::status, EntityVersion::actor)
        .containsExactly(tuple(LIVE, null), tuple(TRASHED, "ann"));

    tx(
        em ->
            assertThat(smart(em).trash().restore(Pet.class, idOf(rex)).tricks)
                .containsExactly("sit"));
    assertThat(isTrashed(collar)).isFalse();
    assertThat(isTrashed(tom)).isTrue();
  }

  @Test
  void conditionsMayHaveParametersJoinsAndSubqueries() {
    tx(
        em ->
            assertThat(
                    em.createQuery(
                            "update Pet p set p.age = p.age + :years where p.name in :names and p.keeper.name = :keeper")
                        .setParameter("years", 2)
                        .setParameter("names", List.of("Rex", "Tom", "Gone"))
                        .setParameter("keeper", "Ann")
                        .executeUpdate())
                .isEqualTo(1));
    assertThat(execute("delete from Pet p where p.age > (select avg(o.age) from Pet o)"))
        .isEqualTo(1);
    assertThat(execute("delete from Pet where age = 99")).isZero();
    assertThat(query("select name || cast(age as String) from Pet")).isEqualTo(List.of("Rex5"));
    assertThat(versions(rex)).hasSize(2);
  }

  @Test
  void criteriaWorkAndCanRunTwice() {
    tx(
        em -> {
          CriteriaBuilder builder = em.getCriteriaBuilder();
          CriteriaUpdate<Pet> update = builder.createCriteriaUpdate(Pet.class);
          Root<Pet> pet = update.from(Pet.class);
          jakarta.persistence.Query older =
              em.createQuery(
                  update
                      .set(pet.<Integer>get("age"), builder.sum(pet.get("age"), 1))
                      .where(builder.equal(pet.get("name"), "Rex")));
          assertThat(older.executeUpdate() + older.executeUpdate()).isEqualTo(2);

          CriteriaDelete<Pet> delete = builder.createCriteriaDelete(Pet.class);
          assertThat(
                  em.createQuery(delete.where(builder.gt(delete.from(Pet.class).get("age"), 5)))
                      .executeUpdate())
              .isEqualTo(1);
        });
    assertThat(versions(rex))
        .hasSize(2)
        .last()
        .extracting(EntityVersion::json)
        .asString()
        .contains("\"age\":5");
    assertThat(statuses(tom)).containsExactly(LIVE, TRASHED);
  }

  @Test
  void anUpdateThatChangesNothingVersionedMakesNoVersion() {
    assertThat(execute("update Pet set age = 3")).isEqualTo(2);
    assertThat(execute("update versioned Pet set chip = 'x'")).isEqualTo(2);
    assertThat(versions(rex)).hasSize(1);
    assertThat(versions(tom)).hasSize(2);
  }

  @Test
  void entityWritesAndBulkStatementsShareOneVersion() {
    Pet added = pet("New", 1);
    tx(
        em -> {
          em.persist(added);
          em.find(Pet.class, rex.id).name = "Rexy";
          assertThat(
                  smart(em)
                      .trash()
                      .include(() -> em.createQuery("update Pet set age = 7").executeUpdate()))
              .isEqualTo(3);
        });
    assertThat(versions(added))
        .singleElement()
        .extracting(EntityVersion::kind)
        .isEqualTo(EntityVersion.Kind.CREATED);
    assertThat(versions(rex))
        .hasSize(2)
        .last()
        .extracting(EntityVersion::json)
        .asString()
        .contains("Rexy", "\"age\":7");
  }

  @Test
  void olderRowsGetTheirEarlierStateFirst() {
    unit.sql(
        "insert into Pet (id, name, age, lockNumber) values (-1, 'Old', 1, 0), (-2, 'Older', 2, 0), (-3, 'Oldest', 4, 0)");
    execute("update Pet set name = 'Renamed' where age = 1");
    execute("delete from Pet where age = 2");
    assertThat(execute("insert into Pet (name, age) values ('Pup', 0)")).isEqualTo(1);
    assertThat(versions(SmartId.of("pet", -1)))
        .extracting(version -> version.json().contains("Old"))
        .containsExactly(true, false);
    assertThat(statuses(SmartId.of("pet", -2))).containsExactly(LIVE, TRASHED);
    assertThat(versions(SmartId.of("pet", -3))).isEmpty();
  }

  @Test
  void everyKindOfInsertMakesFirstVersions() {
    long before = unit.count("smartid_history");
    assertThat(execute("insert into Pet (name, age) select name || ' II', 0 from Pet"))
        .isEqualTo(2);
    assertThat(execute("insert into Pet (name, age) values ('a', 0), ('b', 0)")).isEqualTo(2);
    assertThat(
            execute(
                "insert into Pet (id, name, age) select -id, name, 1 from Pet where age = 3 union all select -id, name, 1 from Pet where age = 9"))
        .isEqualTo(2);
    assertThat(execute("insert into Keeper (name) values ('Bob')")).isEqualTo(1);
    assertThat(execute("insert into Collar (id) values ('collar@pet@" + tom.id + "')"))
        .isEqualTo(1);
    assertThat(unit.count("smartid_history where action = 2") + 1).isEqualTo(before + 8);
  }

  @Test
  void anInsertIsCheckedLikeAPersist() {
    failure(
        InvalidSmartIdException.class,
        em -> em.createQuery("insert into Keeper (id) values ('order@7')").executeUpdate());
    failure(
        TrashedException.class,
        em ->
            em.createQuery("insert into Collar (id) values ('collar@pet@" + gone.id + "')")
                .executeUpdate());
    assertThat(unit.count("Collar")).isZero();
  }

  @Test
  void aReferenceForbidsABulkDeleteToo() {
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      causeOf(
          ReferencedException.class, () -> em.createQuery("delete from Keeper").executeUpdate());
      assertThat(em.getTransaction().getRollbackOnly()).isTrue();
      em.getTransaction().rollback();
    }
    assertThat(isTrashed(rex.keeper)).isFalse();
  }

  @Test
  void whatWouldLoseAnEarlierStateIsRefused() {
    assertThat(
            failure(
                SmartIdException.class,
                em -> em.createQuery("update Pet set id = id + 1000").executeUpdate()))
        .hasMessageContaining("Pet.id");
    assertThat(
            failure(
                SmartIdException.class,
                em ->
                    em.createQuery(
                            "insert into Keeper (id, name) values ('keeper@1', 'x') on conflict (id) do update set name = 'y'")
                        .executeUpdate()))
        .hasMessageContaining("do nothing");
  }

  @Test
  void aStatementOnAPlainEntityReadsOnlyLiveRows() {
    execute("insert into Tally (id, total) select 1L, count(*) from Pet");
    execute("update Tally set total = total + (select count(*) from Pet)");
    assertThat(query("select total from Tally")).isEqualTo(List.of(4L));
  }

  @Test
  void roundTripsGrowWithTheBatches() {
    // What MariaDB reads in one round trip takes two on MySQL, before and after each 500 rows.
    int separateReads = database == Database.MYSQL ? 2 * 12_000 / 500 : 0;
    unit.sql(
        IntStream.rangeClosed(1, 12_000)
            .mapToObj(i -> "(" + -i + ", 0, 0)")
            .collect(joining(",", "insert into Pet (id, age, lockNumber) values ", "")));
    assertThat(
            unit.log()
                .during(
                    () ->
                        assertThat(execute("update Pet set age = 1 where age = 0"))
                            .isEqualTo(12_000)))
        .hasSizeLessThan(12_000 / 40 + separateReads);
    assertThat(
            unit.log()
                .during(
                    () -> assertThat(execute("delete from Pet where age = 1")).isEqualTo(12_000)))
        .hasSizeLessThan(12_000 / 28 + separateReads);
    assertThat(unit.count("smartid_history where entity_id like 'pet@-%'")).isEqualTo(36_000);
  }
}
