package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.ManualClock;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** Queries of a time at which the model was another. */
@OnEveryDatabase
class PastModelChangeTest {
  @Parameter Database database;

  interface Before {
    @Entity(name = "Member")
    @SmartEntity
    @Table(name = "members")
    class Member {
      @Id Long id;
      String nick = "old";
      String plan = "gold";
      long sponsorNo = 2;
    }
  }

  interface After {
    enum Plan {
      FREE,
      PREMIUM
    }

    @Entity(name = "Member")
    @SmartEntity
    @Table(name = "members")
    class Member {
      @Id Long id;

      @RenamedFrom("nick")
      @Column(name = "nick")
      String displayName;

      @Enumerated(EnumType.STRING)
      Plan plan;

      int credit;
      String motto;

      @ManyToOne(fetch = FetchType.LAZY)
      @JoinColumn(name = "sponsorNo")
      Member sponsor;

      @OneToMany(mappedBy = "sponsor")
      List<Member> sponsored;
    }
  }

  @Test
  void renamesUpgradesAndNewFieldsApply() {
    ManualClock clock = new ManualClock();
    DocumentUpgrade goldIsPremium =
        (version, document) -> {
          document.replace("plan", "gold", "PREMIUM");
          if (document.containsKey("sponsorNo")) {
            document.put("sponsor", "member@" + document.remove("sponsorNo"));
          }
        };
    try (Scratch scratch = database.createScratch();
        Unit before =
            new Unit(
                scratch, DatabaseTest.entitiesIn(Before.class), Map.of("smartid.clock", clock))) {
      for (long id = 1; id <= 2; id++) {
        Before.Member member = new Before.Member();
        member.id = id;
        before.run(em -> em.persist(member));
      }
      Instant then = clock.instant();
      before.sql("alter table members add column credit integer default 7 not null");
      before.sql("alter table members add column motto varchar(20)");
      before.sql("update members set plan = 'PREMIUM'");
      Map<String, Object> settings =
          new HashMap<>(Map.of("smartid.clock", clock, "hibernate.hbm2ddl.auto", "none"));
      try (Unit after = new Unit(scratch, DatabaseTest.entitiesIn(After.class), settings)) {
        after.run(
            em ->
                em.createQuery(
                        "update Member set displayName = 'new', plan = FREE, credit = 0, motto = 'hi' where id = 1")
                    .executeUpdate());
        assertThatThrownBy(() -> members(after, then))
            .isInstanceOf(SmartIdException.class)
            .hasMessageContainingAll("'plan'", "DocumentUpgrade");
      }

      settings.put("smartid.upgrades", goldIsPremium);
      try (Unit upgraded = new Unit(scratch, DatabaseTest.entitiesIn(After.class), settings)) {
        assertThat(members(upgraded, then)).containsExactly("1 old 7 null", "2 old 7 null");
        upgraded.run(em -> em.createQuery("update Member m set m.sponsor.id = 1").executeUpdate());
        upgraded.run(
            em -> {
              History history = SmartSession.of(em).history();
              assertThat(
                      history
                          .asOf(After.Member.class, SmartId.of("member", 2), then)
                          .orElseThrow()
                          .sponsored)
                  .hasSize(2);
              try (EntityManager past = history.open(then)) {
                assertThat(past.find(After.Member.class, 2L).sponsored).hasSize(2);
              }
            });
      }
    }
  }

  private static List<String> members(Unit unit, Instant time) {
    try (EntityManager past = unit.call(em -> SmartSession.of(em).history().open(time))) {
      return past.createQuery("from Member where plan = PREMIUM order by id", After.Member.class)
          .getResultStream()
          .map(member -> Hibernate.unproxy(member, After.Member.class))
          .map(
              member ->
                  "%d %s %d %s"
                      .formatted(member.id, member.displayName, member.credit, member.motto))
          .toList();
    }
  }
}
