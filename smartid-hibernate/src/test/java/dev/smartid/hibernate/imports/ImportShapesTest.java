package dev.smartid.hibernate.imports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.Resolved;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import jakarta.validation.constraints.Size;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.exception.SQLGrammarException;
import org.junit.jupiter.api.Test;

/** Imports of entities as applications write them, by functions that do more than set fields. */
class ImportShapesTest extends DatabaseTest {
  @Embeddable
  static class Contacts {
    @ElementCollection Set<String> phones = new HashSet<>();
  }

  @Entity(name = "Office")
  @SmartEntity
  static class Office {
    @Id String code;

    @Size(min = 2)
    String name;

    @Column(length = 5)
    String zip;

    OffsetDateTime opened;
    ZonedDateTime audited;

    @ManyToOne(fetch = FetchType.LAZY, cascade = CascadeType.PERSIST)
    Office parent;

    @Embedded Contacts contacts = new Contacts();
    @Version int lockNumber;
  }

  @Entity(name = "Door")
  @SmartEntity
  static class Door {
    @Id
    @ComposedId(parent = "office")
    SmartId id;

    @ManyToOne Office office;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true);
  }

  private static SmartId id(String code) {
    return SmartId.of("office", code);
  }

  private List<Long> run(Importer.Fill<String, Office> fill, String... codes) {
    return counts(
        Importer.of(unit.factory(), Office.class)
            .run(Stream.of(codes), ImportShapesTest::id, fill));
  }

  private static List<Long> counts(ImportReport report) {
    return List.of(report.created(), report.updated(), report.unchanged(), report.failed());
  }

  @Test
  void whatValidationOrTheColumnRefusesFailsAloneAtAnyBatchSize() {
    for (int size : List.of(1, 500)) {
      ImportReport report =
          Importer.of(unit.factory(), Office.class)
              .batchSize(size)
              .run(
                  Stream.of("ok", "x", "too long", "fine"),
                  name -> id(size + name),
                  (name, office) -> {
                    office.name = name;
                    office.zip = name;
                  });
      assertThat(counts(report)).containsExactly(2L, 0L, 0L, 2L);
      assertThat(report.failures())
          .extracting(ImportReport.Failure::position)
          .containsExactly(2L, 3L);
    }
  }

  @Test
  void aMissingTableStopsTheImport() {
    assertThatThrownBy(
            () ->
                run(
                    (code, office, em) ->
                        em.createNativeQuery("select 1 from nowhere").getResultList(),
                    "a",
                    "b"))
        .isInstanceOf(SQLGrammarException.class);
  }

  @Test
  void aChangeThatAQueryHasFlushedStillCounts() {
    run((code, office, em) -> office.name = "old", "a", "b");
    assertThat(
            run(
                (code, office, em) -> {
                  office.name = code.equals("a") ? "new" : "old";
                  em.createQuery("from Office", Office.class).getResultList();
                },
                "a",
                "b"))
        .containsExactly(0L, 1L, 1L, 0L);
  }

  @Test
  void aTimeWithAnOffsetIsNoChange() {
    Importer.Fill<String, Office> fill =
        (code, office, em) -> {
          office.opened = OffsetDateTime.parse("2026-05-01T12:00+02:00");
          office.audited = ZonedDateTime.parse("2026-05-01T12:00+02:00[Europe/Berlin]");
        };
    run(fill, "a");
    assertThat(run(fill, "a")).containsExactly(0L, 0L, 1L, 0L);
    assertThat(versions(id("a"))).hasSize(1);
  }

  @Test
  void aCollectionInAnEmbeddableCountsLikeAnyOther() {
    Function<String, Importer.Fill<String, Office>> fill =
        phone ->
            (code, office, em) -> {
              if (code.equals("a")) {
                office.contacts.phones = new HashSet<>(Set.of(phone));
              } else if (code.equals("b")) {
                office.contacts.phones.clear();
                office.contacts.phones.add(phone);
              } else {
                office.contacts = new Contacts();
                office.contacts.phones.add(phone);
              }
            };
    run(fill.apply("1"), "a", "b", "c");
    assertThat(run(fill.apply("1"), "a", "b", "c")).containsExactly(0L, 0L, 3L, 0L);
    assertThat(query("select lockNumber from Office")).isEqualTo(List.of(0, 0, 0));
    assertThat(run(fill.apply("2"), "a", "b", "c")).containsExactly(0L, 3L, 0L, 0L);
  }

  @Test
  void aFunctionCanTagItsEntityOnceItHasPersistedIt() {
    Importer.Fill<String, Office> fill =
        (code, office, em) -> {
          office.name = "name";
          em.persist(office);
          smart(em).tags().set(id(code), List.of("imported"));
        };
    assertThat(run(fill, "a", "b")).containsExactly(2L, 0L, 0L, 0L);
    assertThat(run(fill, "a", "b")).containsExactly(0L, 0L, 2L, 0L);
    assertThat(unit.count("smartid_tag_link")).isEqualTo(2);
  }

  @Test
  void aRecordMayReferToAnEarlierOneOfItsBatch() {
    assertThat(
            run(
                (code, office, em) ->
                    office.parent =
                        code.equals("root")
                            ? null
                            : em.getReference(Office.class, code.equals("lost") ? "none" : "root"),
                "root",
                "lost",
                "leaf"))
        .containsExactly(2L, 0L, 0L, 1L);
  }

  @Test
  void aChildNeedsItsParent() {
    run((code, office, em) -> {}, "a", "gone");
    remove(id("gone"));
    ImportReport report =
        Importer.of(unit.factory(), Door.class)
            .run(
                Stream.of("a", "gone", "none"), code -> id(code).child("door"), (code, door) -> {});
    assertThat(counts(report)).containsExactly(1L, 0L, 0L, 2L);
    assertThat(report.failures().get(0).cause()).hasMessageContaining("office@gone");
    assertThat(report.failures().get(1).cause()).hasMessageContaining("office@none");
  }

  @Test
  void aKeyThatTheDatabaseTakesForAnotherNeverOverwritesIt() {
    run((code, office, em) -> office.name = code, "abc");
    ImportReport report =
        Importer.of(unit.factory(), Office.class)
            .run(
                Stream.of("ABC", "new"),
                ImportShapesTest::id,
                (code, office) -> office.name = code);
    assertThat(query("select name from Office").stream().map(Object::toString))
        .contains("abc", "new");
    assertThat(report.failures())
        .hasSize(database.isInnoDb() ? 1 : 0)
        .allSatisfy(
            failure ->
                assertThat(failure.cause()).hasMessageContainingAll("office@ABC", "office@abc"));
    tx(
        em ->
            assertThat(smart(em).resolve(List.of(id("Abc"))).get(id("Abc")).status())
                .isEqualTo(Resolved.Status.UNKNOWN));
  }

  @Test
  void upsertsSurviveClearsAndARollback() {
    try (EntityManager em = unit.factory().createEntityManager()) {
      for (boolean commit : List.of(false, true)) {
        em.getTransaction().begin();
        for (int i = 0; i < 12; i++) {
          String name = "name " + i;
          assertThat(
                  smart(em)
                      .upsert(Office.class, id("k" + i % 4), office -> office.name = name)
                      .created())
              .isEqualTo(i < 4);
          if (i % 3 == 0) {
            em.flush();
            em.clear();
          }
        }
        if (commit) {
          em.getTransaction().commit();
        } else {
          em.getTransaction().rollback();
        }
      }
    }
    assertThat(unit.count("smartid_history")).isEqualTo(4);
  }

  @Test
  void anUpdateMayCascadeToANewEntity() {
    run((code, office, em) -> {}, "a");
    assertThat(
            run(
                (code, office, em) -> {
                  office.parent = new Office();
                  office.parent.code = "head";
                },
                "a"))
        .containsExactly(0L, 1L, 0L, 0L);
  }

  @Test
  void aCollectionThatWasReplacedAndFlushedKeepsItsElements() {
    Importer.Fill<String, Office> fill =
        (code, office, em) -> {
          office.contacts.phones = new HashSet<>(Set.of("1"));
          em.flush();
        };
    run(fill, "a");
    assertThat(run(fill, "a")).containsExactly(0L, 1L, 0L, 0L);
    assertThat(query("select p from Office o join o.contacts.phones p")).isEqualTo(List.of("1"));
  }
}
