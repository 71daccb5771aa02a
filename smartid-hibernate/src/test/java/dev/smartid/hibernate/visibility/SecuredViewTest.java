package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** An entity whose table is a view of one that has PostgreSQL's row-level security. */
@OnEveryDatabase
class SecuredViewTest {
  private static final List<Class<?>> CLASSES = List.of(Diary.class);
  private static final String TAGS = "smartid.tags.enabled";
  private static final SmartId ANNS = SmartId.of("diary", 1);
  private static final SmartId BOBS = SmartId.of("diary", 2);

  @Parameter Database database;

  private final String role = "smartid_" + UUID.randomUUID().toString().replace("-", "");

  @Entity(name = "Diary")
  @SmartEntity
  static class Diary {
    @Id Long id;
    String writer;
  }

  @Test
  void aPolicyHidesTheHistoryWhereverItHidesTheRow() {
    assumeTrue(database == Database.POSTGRESQL);
    try (Scratch scratch = database.createScratch();
        Unit setUp = new Unit(scratch, CLASSES, Map.of(TAGS, true))) {
      String secure =
          """
          alter table Diary rename to diary_rows;
          create view diary_inner as select * from diary_rows;
          create view Diary as select * from diary_inner;
          alter table diary_rows enable row level security;
          create policy anns on diary_rows using (writer = 'ann');
          create role %1$s;
          grant all on all tables in schema public to %1$s
          """;
      setUp.sql(secure.formatted(role));
      try (Unit unit =
          new Unit(scratch, CLASSES, Map.of(TAGS, true, "hibernate.hbm2ddl.auto", "none"))) {
        write(unit, 1, "ann");
        write(unit, 2, "bob");
        write(unit, 3, "cy");
        unit.sql("delete from diary_rows where id = 3");
        SmartId gone = SmartId.of("diary", 3);

        unit.run(em -> SmartSession.of(em).tags().add(BOBS, "private"));

        assertRoleSees(unit, ANNS, BOBS, gone); // the view's owner bypasses the policy
        unit.sql("alter view diary_inner set (security_invoker = on)");
        assertRoleSees(unit, ANNS);
        unit.run(em -> assertThat(SmartSession.of(em).history().versions(gone)).hasSize(1));

        unit.sql("alter view diary_inner reset (security_invoker)");
        unit.sql("alter view diary_inner owner to " + role);
        assertRoleSees(unit, ANNS);
        unit.sql("alter table diary_rows owner to " + role);
        assertRoleSees(unit, ANNS, BOBS, gone);
        unit.sql("alter table diary_rows force row level security");
        assertRoleSees(unit, ANNS);
      } finally {
        setUp.sql("drop owned by %1$s cascade; drop role %1$s".formatted(role));
      }
    }
  }

  private static void write(Unit unit, long id, String writer) {
    Diary diary = new Diary();
    diary.id = id;
    diary.writer = writer;
    unit.run(em -> em.persist(diary));
  }

  private void assertRoleSees(Unit unit, SmartId... ids) {
    boolean bobs = List.of(ids).contains(BOBS);
    unit.run(
        em -> {
          em.createNativeQuery("set local role " + role).executeUpdate();
          SmartSession smart = SmartSession.of(em);
          assertThat(em.find(Diary.class, 2L) != null).isEqualTo(bobs);
          assertThat(smart.tags().taggedWith("private")).hasSize(bobs ? 1 : 0);
          assertThat(smart.tags().of(BOBS)).hasSize(bobs ? 1 : 0);
          assertThat(smart.history().versions(BOBS)).hasSize(bobs ? 1 : 0);
          assertThat(smart.history().find(VersionQuery.all().ofType("diary"), Paging.oldest(9)))
              .extracting(EntityVersion::id)
              .containsExactlyInAnyOrder(ids);
        });
  }
}
