package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.Lob;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** PostgreSQL keeps a {@code @Lob} apart from its row. It must go when the row's data does. */
class LargeObjectRemovalTest extends RetentionTest {
  @Embeddable
  static class Page {
    @Lob String scan;

    Page() {}

    Page(String scan) {
      this.scan = scan;
    }
  }

  @Entity(name = "Paper")
  @SmartEntity
  @Retain(trashed = "P1D")
  @Inheritance(strategy = InheritanceType.JOINED)
  @SecondaryTable(name = "Annex")
  static class Paper {
    @Id Long id;
    String title;
    @Lob String body;
    @Lob @NotVersioned byte[] photo;

    @Lob
    @Column(table = "Annex", columnDefinition = "text")
    String annex;

    @Embedded Page cover;

    @ElementCollection @OrderColumn List<Page> pages = new ArrayList<>();
  }

  @Entity(name = "Contract")
  static class Contract extends Paper {
    @Lob
    @Column(nullable = false)
    String terms;
  }

  @BeforeEach
  void deleteLargeObjects() {
    if (database == Database.POSTGRESQL) {
      unit.sql("select lo_unlink(oid) from pg_largeobject_metadata");
    }
  }

  private SmartId contract(long key, String who) {
    Contract contract = new Contract();
    contract.id = key;
    contract.body = who + " body";
    contract.photo = (who + " photo").getBytes(StandardCharsets.UTF_8);
    contract.annex = who + " annex";
    contract.cover = new Page(who + " cover");
    contract.pages.add(new Page(who + " page"));
    contract.terms = who + " terms";
    return save(contract);
  }

  /** The stored texts that begin alike, without repeats. */
  private List<String> texts(String start) {
    Stream<String> stored =
        database == Database.POSTGRESQL
            ? Stream.concat(
                unit.sql("select encode(data, 'escape') from pg_largeobject").stream()
                    .map(String::valueOf),
                dump().stream())
            : dump().stream();
    return stored.filter(text -> text.contains(start)).distinct().toList();
  }

  private void assertWhole(SmartId id, String who) {
    tx(
        em -> {
          Contract found = find(em, Contract.class, id);
          assertThat(
                  List.of(
                      found.body,
                      found.annex,
                      found.cover.scan,
                      found.pages.get(0).scan,
                      found.terms,
                      new String(found.photo, StandardCharsets.UTF_8)))
              .allMatch(text -> text.startsWith(who));
        });
  }

  @Test
  void eraseDeletesTheObjectsOfEveryTable() {
    SmartId zoe = contract(1, "zoe");
    SmartId ann = contract(2, "ann");
    assertThat(rehearsed(maintenance -> maintenance.erase(zoe)).erased()).containsExactly(zoe);
    assertThat(texts("zoe")).isEmpty();
    assertThat(unit.count("smartid_erasures")).isEqualTo(1);
    assertWhole(ann, "ann");
  }

  @Test
  void purgeDeletesThem() {
    remove(contract(1, "zoe"));
    days(2);
    SmartId ann = contract(2, "ann");
    remove(ann);
    assertThat(rehearsed(SmartMaintenance::purge).purged()).hasSize(1);
    assertThat(texts("zoe")).isEmpty();
    restore(ann);
    assertWhole(ann, "ann");
  }

  @Test
  void redactDeletesOnlyThoseOfItsFields() {
    SmartId zoe = contract(1, "zoe");
    rehearsed(maintenance -> maintenance.redact(zoe, "body", "photo", "annex", "pages", "terms"));
    for (String field : List.of("body", "photo", "annex", "page", "terms")) {
      assertThat(texts("zoe " + field)).isEmpty();
    }
    tx(em -> assertThat(find(em, Contract.class, zoe).cover.scan).isEqualTo("zoe cover"));
    maintenance().redact(zoe, "terms");
    maintenance().erase(zoe);
    assertThat(texts("zoe")).isEmpty();
    assertThat(texts("redacted-")).isEmpty();
  }

  /** Replaces the objects by every path, some of them twice in one transaction. */
  private void rewrite(SmartId id) {
    edit(Paper.class, id, paper -> paper.title = "another column");
    tx(
        em -> {
          Contract contract = find(em, Contract.class, id);
          for (String draft : List.of("zoe draft", "zoe final")) {
            contract.body = draft + " body";
            contract.annex = draft + " annex";
            contract.terms = draft + " terms";
            contract.photo = draft.getBytes(StandardCharsets.UTF_8);
            contract.pages.get(0).scan = draft + " page";
            contract.pages.add(new Page(draft + " page"));
            em.flush();
          }
        });
    edit(Paper.class, id, paper -> paper.pages.remove(0));
    edit(
        Paper.class,
        id,
        paper -> paper.pages = new ArrayList<>(List.of(new Page("zoe last page"))));
    for (String text : List.of("zoe bulk body", "zoe later body")) {
      tx(
          em ->
              em.createQuery("update Paper set body = :text where id = 1")
                  .setParameter("text", text)
                  .executeUpdate());
    }
    Contract detached =
        get(
            em -> {
              Contract contract = find(em, Contract.class, id);
              assertThat(contract.pages).isNotEmpty();
              return contract;
            });
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(session -> session.update(detached));
    tx(em -> smart(em).history().revert(Paper.class, id, 1));
  }

  @Test
  void eraseDeletesTheEarlierObjects() {
    SmartId zoe = contract(1, "zoe");
    SmartId ann = contract(2, "ann");
    rewrite(zoe);
    maintenance().erase(zoe);
    assertThat(texts("zoe")).isEmpty();
    assertThat(unit.count("smartid_erasures")).isEqualTo(1);
    assertWhole(ann, "ann");
  }

  @Test
  void purgeDeletesTheEarlierObjects() {
    SmartId zoe = contract(1, "zoe");
    rewrite(zoe);
    remove(zoe);
    restore(zoe);
    remove(zoe);
    days(2);
    maintenance().purge();
    assertThat(texts("zoe")).isEmpty();
  }

  @Test
  void redactionsDeleteTheEarlierObjects() {
    SmartId zoe = contract(1, "zoe");
    rewrite(zoe);
    maintenance().redactHistory("paper", "terms");
    assertThat(texts("zoe final terms")).isEmpty();
    assertWhole(zoe, "zoe");
    edit(Paper.class, zoe, paper -> paper.body = "zoe newest body");
    maintenance().redact(zoe, "body");
    assertThat(texts("zoe")).noneMatch(text -> text.matches(".*zoe (\\w+ )?body.*"));
  }

  @Test
  void purgeForgetsTheObjectsThatVacuumloHasDeleted() {
    assumeTrue(database == Database.POSTGRESQL, "Only PostgreSQL has large objects.");
    SmartId zoe = contract(1, "zoe");
    Object earlier = unit.sql("select body from Paper").get(0);
    edit(Paper.class, zoe, paper -> paper.body = "zoe again");
    long notes = unit.count("smartid_erasures");
    unit.sql("select lo_unlink(" + earlier + ")");
    maintenance().purge();
    assertThat(unit.count("smartid_erasures")).isEqualTo(notes - 1);
    assertThat(maintenance().erasures(Paging.oldest(1))).isEmpty();
  }

  @Test
  void anObjectStaysWhileAnotherRowUsesIt() {
    SmartId zoe = contract(1, "zoe");
    SmartId ann = contract(2, "ann");
    tx(
        em ->
            em.createQuery("update Paper set body = :text")
                .setParameter("text", "ann and zoe")
                .executeUpdate());
    unit.sql("create table archive as select terms from Contract where id = 1");
    maintenance().erase(zoe);
    assertWhole(ann, "ann");
    assertThat(texts("zoe terms")).hasSize(1);
    unit.sql("drop table archive");
    maintenance().erase(ann);
    assertThat(texts("ann and zoe")).isEmpty();
  }

  @Test
  void aTriggerMayDeleteTheObjectsFirst() {
    assumeTrue(database == Database.POSTGRESQL, "Only PostgreSQL has lo_manage.");
    unit.sql("create extension if not exists lo");
    unit.sql(
        "create trigger managed before update or delete on Paper for each row execute function lo_manage(body)");
    try {
      SmartId zoe = contract(1, "zoe");
      SmartId ann = contract(2, "ann");
      edit(Paper.class, zoe, paper -> paper.body = "zoe again");
      maintenance().erase(zoe);
      maintenance().redact(ann, "body");
      assertThat(texts("zoe body")).isEmpty();
      assertThat(texts("zoe again")).isEmpty();
      assertThat(texts("zoe terms")).isEmpty();
      assertThat(texts("ann body")).isEmpty();
    } finally {
      unit.sql("drop trigger managed on Paper");
    }
  }

  @Test
  void anEraseTakesMoreObjectsThanOneTransactionDeletes() {
    assumeTrue(database == Database.POSTGRESQL, "Only PostgreSQL has large objects.");
    SmartId zoe = contract(1, "zoe");
    unit.sql(
        "insert into Paper_pages (Paper_id, pages_order, scan) select 1, n, lo_from_bytea(0, 'zoe') from generate_series(1, 1100) n");
    maintenance().erase(zoe);
    assertThat(unit.count("pg_largeobject_metadata")).isZero();
  }
}
