package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A trashed entity's collections have what its delete took, and no other trashed member. */
class TakenMembersTest extends DatabaseTest {
  private static final SmartId SALE = SmartId.of("sale", 1);

  @MappedSuperclass
  static class Keyed {
    @Id Long id;
  }

  @Entity(name = "Sale")
  @SmartEntity
  static class Sale extends Keyed {
    @OneToMany(mappedBy = "sale", cascade = CascadeType.ALL, orphanRemoval = true)
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    List<Line> items = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, fetch = FetchType.EAGER)
    @JoinColumn(name = "sale_id")
    @OrderColumn(name = "place")
    List<Stop> stops = new ArrayList<>();
  }

  @Entity(name = "Line")
  @SmartEntity
  static class Line extends Keyed {
    @ManyToOne(fetch = FetchType.LAZY)
    Sale sale;

    @ManyToMany(cascade = CascadeType.ALL)
    Set<Note> notes = new HashSet<>();

    @ManyToOne Product product;
  }

  @Entity(name = "Product")
  @SmartEntity
  static class Product extends Keyed {
    @OneToMany(mappedBy = "product", fetch = FetchType.EAGER)
    Set<Line> sold = new HashSet<>();
  }

  @Entity(name = "Note")
  @SmartEntity
  static class Note extends Keyed {}

  @Entity(name = "Stop")
  @SmartEntity
  static class Stop extends Keyed {}

  /** The ways to the trashed sale. */
  enum Way {
    LIST(em -> smart(em).trash().list(Sale.class).get(0).entity()),
    DELETES(em -> smart(em).trash().deletes(Paging.newest(1)).get(0).entity()),
    RESOLVE(em -> smart(em).resolve(List.of(SALE)).get(SALE).entity()),
    INCLUDE(
        em ->
            smart(em)
                .trash()
                .include(
                    () -> {
                      Sale sale = em.find(Sale.class, 1L);
                      assertThat(sale.items).hasSize(3);
                      return sale;
                    }));

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<EntityManager, Object> load;

    Way(Function<EntityManager, Object> load) {
      this.load = load;
    }

    Sale in(EntityManager em) {
      return (Sale) Hibernate.unproxy(load.apply(em));
    }
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "hibernate.default_batch_fetch_size", "10",
        "hibernate.cache.use_second_level_cache", "true",
        "hibernate.cache.region.factory_class", "jcache",
        "hibernate.javax.cache.missing_cache_strategy", "create");
  }

  private static <T extends Keyed> T with(long id, T entity) {
    entity.id = id;
    return entity;
  }

  private static List<Long> idsOf(Collection<? extends Keyed> entities) {
    return entities.stream().map(entity -> ((Keyed) Hibernate.unproxy(entity)).id).toList();
  }

  /** Sale 1 has the members 1 to 3, and sale 2 has 4 to 6. Members 2 and 5 are deleted earlier. */
  @BeforeEach
  void deleteASale() {
    Product product = with(1, new Product());
    List<Sale> sales = List.of(with(1, new Sale()), with(2, new Sale()));
    for (int id = 1; id <= 6; id++) {
      Line line = with(id, new Line());
      line.sale = sales.get((id - 1) / 3);
      line.product = product;
      line.notes.add(with(id, new Note()));
      line.sale.items.add(line);
      line.sale.stops.add(with(id, new Stop()));
    }
    save(product, sales.get(0), sales.get(1));
    for (String type : List.of("line", "stop")) {
      remove(SmartId.of(type, 2));
      remove(SmartId.of(type, 5));
    }
    remove(SALE);
  }

  private static void assertWhole(Sale sale) {
    assertThat(idsOf(sale.stops)).containsExactly(1L, 3L);
    assertThat(idsOf(sale.items)).containsExactlyInAnyOrder(1L, 3L);
    sale.items.forEach(line -> assertThat(idsOf(line.notes)).containsExactly(line.id));
  }

  @ParameterizedTest
  @EnumSource
  void itLooksAsARestoreReturnsIt(Way way) {
    tx(
        em -> {
          Sale sale = way.in(em);
          assertWhole(sale);
          assertThat(idsOf(sale.items.get(0).product.sold)).containsExactlyInAnyOrder(4L, 6L);
          assertThat(em.find(Line.class, 1L)).isNull();
        });
    assertThat(versions(SALE)).hasSize(2);

    tx(
        em -> {
          assertWhole(way.in(em));
          assertWhole(smart(em).trash().restore(Sale.class, SALE));
        });
    tx(em -> assertWhole(em.find(Sale.class, 1L)));
    assertThat(versions(SALE)).hasSize(3);
    assertThat(isTrashed(SmartId.of("line", 2))).isTrue();
  }

  @Test
  void aReadOnlySessionShowsTheSame() {
    tx(
        em -> {
          em.unwrap(Session.class).setDefaultReadOnly(true);
          assertWhole(Way.LIST.in(em));
        });
  }

  @Test
  void aBatchMixesUpNoLiveAndTrashedOwner() {
    for (boolean liveFirst : List.of(true, false)) {
      unit.factory().getCache().evictAll();
      tx(
          em -> {
            Sale live = em.find(Sale.class, 2L);
            Sale trashed = Way.LIST.in(em);
            Hibernate.initialize(liveFirst ? live.items : trashed.items);
            assertThat(idsOf(live.items)).containsExactlyInAnyOrder(4L, 6L);
            assertWhole(trashed);
          });
    }
  }

  @Test
  void sizeAndContainsAgreeWithTheCollection() {
    tx(em -> assertThat(Hibernate.size(Way.LIST.in(em).items)).isEqualTo(2));
    for (long line = 1; line <= 2; line++) {
      long id = line;
      tx(
          em ->
              assertThat(Hibernate.contains(Way.LIST.in(em).items, em.getReference(Line.class, id)))
                  .isEqualTo(id == 1));
    }
  }

  @Test
  void theMembersCannotBeTakenOut() {
    failure(TrashedException.class, em -> Way.LIST.in(em).stops.remove(0));
    tx(em -> Way.LIST.in(em).items.clear()); // which the sale does not store
    restore(SALE);
    tx(em -> assertWhole(em.find(Sale.class, 1L)));
  }

  @Test
  void aReplacementLeavesThemInTheTrash() {
    tx(
        em -> {
          Sale sale = Way.LIST.in(em);
          assertWhole(sale);
          Sale live = smart(em).trash().replace(sale);
          assertThat(List.of(live.items, live.stops)).allMatch(List::isEmpty);
        });
    assertThat(List.of(SmartId.of("line", 1), SmartId.of("stop", 3))).allMatch(this::isTrashed);
    restore(SmartId.of("stop", 1));
    tx(em -> assertThat(idsOf(em.find(Sale.class, 1L).stops)).contains(1L));
  }
}
