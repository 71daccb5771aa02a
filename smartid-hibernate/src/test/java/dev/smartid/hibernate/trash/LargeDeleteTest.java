package dev.smartid.hibernate.trash;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.RowsVisited;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** After one large delete, a page visits about as many rows as it has, by the database's count. */
@OnEveryDatabase
class LargeDeleteTest {
  /** With far fewer, PostgreSQL rightly finds one scan cheaper than twenty lookups. */
  private static final int BOOKS = Integer.getInteger("smartid.test.deleted", 5_000);

  private static final int FEW_ROWS = 250;

  @Parameter Database database;

  @Entity(name = "Shelf")
  @SmartEntity
  static class Shelf {
    @Id Long id;

    @OneToMany(mappedBy = "shelf", cascade = CascadeType.ALL)
    List<Book> books = new ArrayList<>();
  }

  @Entity(name = "Book")
  @SmartEntity
  static class Book {
    @Id Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Shelf shelf;
  }

  @Test
  void afterABulkDelete() {
    check(em -> em.createQuery("delete from Book").executeUpdate());
  }

  @Test
  void afterACascade() {
    check(em -> em.remove(em.find(Shelf.class, 0L)));
  }

  private void check(Consumer<EntityManager> largeDelete) {
    try (Scratch scratch = database.createScratch();
        Unit unit = new Unit(scratch, List.of(Shelf.class, Book.class), Map.of())) {
      unit.sql("insert into Shelf (id) values " + rows(0, 40, "(%d)"));
      unit.sql("insert into Book (id, shelf_id) values " + rows(1, BOOKS, "(%d, 0)"));
      // A root's entry names all that went with it, so the pages begin and end with other roots.
      deleteShelves(unit, 1);
      analyze(unit);
      unit.run(
          em -> {
            SmartSession.of(em).actor("ann");
            largeDelete.accept(em);
          });
      deleteShelves(unit, 21);
      assertSoftly(
          softly -> {
            checkPages(softly, unit, "find by ", "old statistics");
            analyze(unit);
            checkPages(softly, unit, "", "new statistics");
          });
    }
  }

  private void analyze(Unit unit) {
    unit.sql(database.isInnoDb() ? "analyze table smartid_history, smartid_trash" : "analyze");
  }

  /** Checks the pages whose names have a prefix. */
  private void checkPages(SoftAssertions softly, Unit unit, String prefix, String when) {
    VersionQuery all = VersionQuery.all();
    for (Paging paging : List.of(Paging.newest(20), Paging.oldest(20))) {
      Map<String, Function<SmartSession, List<?>>> pages = new LinkedHashMap<>();
      pages.put("list", smart -> smart.trash().list(Book.class, paging));
      pages.put("deletes", smart -> smart.trash().deletes(paging));
      pages.put("find", smart -> smart.history().find(all, paging));
      pages.put("find by type", smart -> smart.history().find(all.ofType("book"), paging));
      pages.put("find another type", smart -> smart.history().find(all.ofType("shelf"), paging));
      pages.put("find by actor", smart -> smart.history().find(all.byActor("ann"), paging));
      pages.keySet().removeIf(name -> !name.startsWith(prefix));
      pages.forEach(
          (name, page) ->
              unit.run(
                  em -> {
                    Runnable read =
                        () ->
                            softly.assertThat(page.apply(SmartSession.of(em))).as(name).hasSize(20);
                    softly
                        .assertThat(RowsVisited.during(database, unit, em, read))
                        .as("rows visited by %s, %s, %s", name, paging, when)
                        .isBetween(20L, (long) FEW_ROWS);
                  }));
    }
  }

  private static void deleteShelves(Unit unit, int first) {
    unit.run(
        em ->
            em.createQuery("delete from Shelf where id between ?1 and ?1 + 19")
                .setParameter(1, (long) first)
                .executeUpdate());
  }

  private static String rows(int first, int last, String row) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(row::formatted)
        .collect(Collectors.joining(","));
  }
}
