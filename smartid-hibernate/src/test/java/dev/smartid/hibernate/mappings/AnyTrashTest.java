package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Hibernate;
import org.hibernate.annotations.Any;
import org.hibernate.annotations.AnyDiscriminatorValue;
import org.hibernate.annotations.AnyKeyJavaClass;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.ManyToAny;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The trash treats the targets of an {@code @Any} as those of any other association. */
class AnyTrashTest extends MappingTest {
  private static final SmartId SONG = SmartId.of("song", 1);
  private static final SmartId SHELF = SmartId.of("shelf", 1);

  @Entity(name = "Song")
  @SmartEntity
  static class Song extends Keyed {
    @Column(unique = true)
    String title;
  }

  @Entity(name = "Film")
  @SmartEntity(whenReferenced = WhenReferenced.REFUSE)
  static class Film extends Keyed {}

  @Entity(name = "Poster")
  @SmartEntity
  static class Poster {
    @Id UUID id = new UUID(1, 1);

    @Column(unique = true)
    String motif = "sea";
  }

  @Entity(name = "Leaflet")
  static class Leaflet extends Keyed {}

  @Entity(name = "Shelf")
  @SmartEntity
  static class Shelf extends Keyed {
    String name;

    @Any
    @AnyKeyJavaClass(UUID.class)
    @JoinColumn(name = "extra_id")
    @Column(name = "extra_type")
    Object extra;

    @Any
    @AnyKeyJavaClass(Long.class)
    @JoinColumn(name = "best_id")
    @Column(name = "best_type")
    @AnyDiscriminatorValue(discriminator = "S", entity = Song.class)
    @AnyDiscriminatorValue(discriminator = "F", entity = Film.class)
    Object best;

    @ManyToAny(fetch = FetchType.LAZY)
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @AnyKeyJavaClass(Long.class)
    @JoinTable(name = "Shelf_items", inverseJoinColumns = @JoinColumn(name = "item_id"))
    @Column(name = "item_type")
    @AnyDiscriminatorValue(discriminator = "S", entity = Song.class)
    @AnyDiscriminatorValue(discriminator = "F", entity = Film.class)
    @AnyDiscriminatorValue(discriminator = "L", entity = Leaflet.class)
    Set<Object> items = new HashSet<>();
  }

  @Embeddable
  static class Pick {
    String why;

    @Any
    @AnyKeyJavaClass(Long.class)
    @JoinColumn(name = "pick_id")
    @Column(name = "pick_type")
    @AnyDiscriminatorValue(discriminator = "S", entity = Song.class)
    Object item;
  }

  @Entity(name = "Basket")
  static class Basket extends Keyed {
    Pick pick;

    @Any
    @AnyKeyJavaClass(Long.class)
    @JoinColumn(name = "best_id")
    @Column(name = "best_type")
    @AnyDiscriminatorValue(discriminator = "S", entity = Song.class)
    @AnyDiscriminatorValue(discriminator = "F", entity = Film.class)
    Object best;

    @ManyToAny
    @AnyKeyJavaClass(Long.class)
    @JoinTable(name = "Basket_items", inverseJoinColumns = @JoinColumn(name = "item_id"))
    @Column(name = "item_type")
    @AnyDiscriminatorValue(discriminator = "S", entity = Song.class)
    @AnyDiscriminatorValue(discriminator = "F", entity = Film.class)
    List<Object> items = new ArrayList<>();
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "hibernate.cache.use_second_level_cache", "true",
        "hibernate.cache.use_query_cache", "true",
        "hibernate.cache.region.factory_class", "jcache",
        "hibernate.javax.cache.missing_cache_strategy", "create");
  }

  @BeforeEach
  void fill() {
    tx(
        em -> {
          Song song = with(1, new Song());
          Film film = with(1, new Film());
          Leaflet leaflet = with(1, new Leaflet());
          Shelf shelf = with(1, new Shelf(), it -> it.items.addAll(List.of(song, film, leaflet)));
          shelf.best = song;
          Basket basket = with(1, new Basket(), it -> it.items.addAll(List.of(song, film)));
          List.of(song, film, leaflet, shelf, basket, with(2, new Shelf())).forEach(em::persist);
        });
    clock.advance(Duration.ofSeconds(1));
  }

  private static List<String> names(Collection<?> items) {
    return items.stream().map(item -> Hibernate.getClass(item).getSimpleName()).sorted().toList();
  }

  private static Shelf shelf(EntityManager em) {
    return em.find(Shelf.class, 1L);
  }

  private static Object trashedSong(EntityManager em) {
    return shelf(em).best;
  }

  private List<String> onShelf() {
    return get(em -> names(shelf(em).items));
  }

  private List<String> inBasket() {
    return get(em -> names(em.find(Basket.class, 1L).items));
  }

  @Test
  void aTrashedMemberIsHiddenUntilItIsRestored() {
    Function<EntityManager, Long> joined =
        em ->
            em.createQuery("select count(*) from Shelf s join s.items", Long.class)
                .setHint("org.hibernate.cacheable", true)
                .getSingleResult();
    assertThat(onShelf()).containsExactly("Film", "Leaflet", "Song");
    assertThat(get(joined)).isEqualTo(3);

    remove(SONG);
    tx(em -> assertThat(Hibernate.size(shelf(em).items)).isEqualTo(2));
    assertThat(onShelf()).containsExactly("Film", "Leaflet");
    assertThat(inBasket()).containsExactly("Film");
    assertThat(get(joined)).isEqualTo(2);
    assertThat(query("select count(*) from Basket b left join b.items")).isEqualTo(List.of(1L));
    tx(
        em ->
            assertThat(
                    em.createQuery(
                            "from Shelf s left join fetch s.items where s.id = 1", Shelf.class)
                        .getSingleResult()
                        .items)
                .hasSize(2));
    assertThat(query("select size(items) from Shelf where id = 1")).isEqualTo(List.of(2));

    tx(
        em -> {
          Shelf shelf = shelf(em);
          includingTrash(em, () -> assertThat(shelf.items).hasSize(3));
          assertThat(shelf.items).hasSize(2);
          smart(em).trash().restore(SONG);
          assertThat(shelf.items).hasSize(3);
        });
    assertThat(onShelf()).containsExactly("Film", "Leaflet", "Song");
    assertThat(get(joined)).isEqualTo(3);
    assertOwnVersions(SHELF, 1);
  }

  @Test
  void aMemberIsRemovedBesideItsLoadedCollections() {
    tx(
        em -> {
          Basket basket = em.find(Basket.class, 1L);
          assertThat(shelf(em).items).hasSize(3);
          assertThat(basket.items).hasSize(2);
          em.remove(em.find(Song.class, 1L));
          em.flush();
          shelf(em).name = "later";
          basket.items.remove(em.find(Film.class, 1L));
        });
    assertThat(inBasket()).isEmpty();

    restore(SONG);
    assertThat(inBasket()).containsExactly("Song");
    assertThat(onShelf()).containsExactly("Film", "Leaflet", "Song");
  }

  @Test
  void writesSpareTheLinkOfATrashedMember() {
    remove(SONG);
    tx(em -> shelf(em).items.clear());
    tx(em -> shelf(em).items = new HashSet<>(Set.of(em.find(Film.class, 1L))));
    tx(em -> em.find(Basket.class, 1L).items.add(em.find(Film.class, 1L)));
    tx(em -> shelf(em).items.add(trashedSong(em))); // which has its link already
    assertThat(onShelf()).containsExactly("Film");

    restore(SONG);
    assertThat(onShelf()).containsExactly("Film", "Song");
    assertThat(inBasket()).containsExactly("Film", "Film", "Song");

    remove(SONG);
    tx(em -> em.remove(em.find(Basket.class, 1L)));
    assertThat(unit.count("Basket_items")).isZero();
  }

  @Test
  void aHiddenLinkIsDeletedInsideInclude() {
    remove(SONG);
    tx(em -> includingTrash(em, () -> shelf(em).items.clear()));

    assertThat(unit.count("Shelf_items")).isZero();
  }

  @Test
  void theHistoryLeavesOutAMemberThatWasTrashedThen() {
    remove(SONG);
    clock.advance(Duration.ofSeconds(1));
    tx(em -> shelf(em).items = new HashSet<>(Set.of(em.find(Leaflet.class, 1L))));

    assertThat(at(Shelf.class, SHELF, 1, shelf -> names(shelf.items)))
        .isEqualTo(List.of("Film", "Leaflet", "Song"));
    assertThat(at(Shelf.class, SHELF, 2, shelf -> names(shelf.items)))
        .isEqualTo(List.of("Leaflet"));

    revert(SHELF, 1);
    assertThat(onShelf()).containsExactly("Film", "Leaflet");
    restore(SONG);
    assertThat(onShelf()).containsExactly("Film", "Leaflet", "Song");
  }

  @Test
  void aNewReferenceToATrashedEntityIsRefused() {
    remove(SONG);
    List<Consumer<EntityManager>> writes =
        List.of(
            em -> em.persist(with(3, new Shelf(), shelf -> shelf.best = trashedSong(em))),
            em -> em.find(Shelf.class, 2L).best = em.getReference(Song.class, 1L),
            em -> em.find(Shelf.class, 2L).items.add(trashedSong(em)),
            em -> em.find(Basket.class, 1L).best = trashedSong(em),
            em -> em.persist(with(2, new Basket(), basket -> basket.items.add(trashedSong(em)))),
            em -> {
              Pick pick = new Pick();
              pick.item = trashedSong(em);
              em.find(Basket.class, 1L).pick = pick;
            });
    for (Consumer<EntityManager> write : writes) {
      assertThat(failure(TrashedException.class, write).id()).isEqualTo(SONG);
    }

    tx(em -> shelf(em).name = "keeps its song");
    tx(em -> em.find(Basket.class, 1L).best = em.find(Film.class, 1L)); // with the same key
    tx(em -> includingTrash(em, () -> em.find(Shelf.class, 2L).best = trashedSong(em)));
    assertThat(unit.count("Shelf where best_type = 'S'")).isEqualTo(2);
  }

  @Test
  void soItIsWhereTheClassesAreNotListed() {
    Poster poster = new Poster();
    SmartId id = save(poster);
    tx(em -> shelf(em).extra = em.find(Poster.class, poster.id));
    Shelf detached = get(AnyTrashTest::shelf);
    remove(id);

    failure(TrashedException.class, em -> em.find(Shelf.class, 2L).extra = shelf(em).extra);
    tx(em -> em.merge(detached).name = "keeps its poster");
    assertThat(unit.count("Shelf where extra_id is not null")).isOne();
  }

  @Test
  void aBulkUpdateCannotReferToATrashedEntity() {
    remove(SONG);
    for (String entity : List.of("Shelf", "Basket")) {
      String hql = "update " + entity + " set best = :best";
      failure(
          TrashedException.class,
          em -> em.createQuery(hql).setParameter("best", trashedSong(em)).executeUpdate());
    }
    tx(
        em ->
            em.createQuery("update Basket set best = :best")
                .setParameter("best", em.find(Film.class, 1L))
                .executeUpdate());
    assertThat(unit.count("Basket where best_type = 'F'")).isOne();
    execute("update Basket set best = null");
    assertThat(unit.count("Basket where best_id is null")).isOne();
  }

  @Test
  void liveReferencesAndLinksForbidADeleteUnderRefuse() {
    Consumer<EntityManager> delete = em -> em.remove(em.find(Film.class, 1L));
    tx(em -> em.find(Basket.class, 1L).items.clear());
    assertThat(failure(ReferencedException.class, delete))
        .hasMessageContaining("shelf@1 refers to it through Shelf.items");

    remove(SHELF);
    tx(em -> em.find(Basket.class, 1L).best = em.find(Film.class, 1L));
    assertThat(
            failure(
                ReferencedException.class,
                em -> em.createQuery("delete from Film").executeUpdate()))
        .hasMessageContaining("the Basket 1 refers to it through Basket.best");

    tx(
        em -> {
          Basket basket = em.find(Basket.class, 1L);
          basket.best = em.find(Song.class, 1L); // with the same key
          Film film = em.find(Film.class, 1L);
          Shelf other = em.find(Shelf.class, 2L);
          basket.items.add(film);
          other.items.addAll(List.of(film, basket.best));
          em.flush();
          basket.items.clear();
          other.items = new HashSet<>(Set.of(basket.best));
          delete.accept(em);
        });
    assertThat(isTrashed(SmartId.of("film", 1))).isTrue();
  }

  @Test
  void aTrashedTargetKeepsItsUniqueValuesAndItsKey() {
    edit(Song.class, SONG, song -> song.title = "Help");
    remove(SONG);
    Consumer<EntityManager> takeTitle =
        em -> em.persist(with(2, new Song(), song -> song.title = "Help"));
    Consumer<EntityManager> takeKey = em -> em.persist(with(1, new Song()));
    for (Consumer<EntityManager> take : List.of(takeTitle, takeKey)) {
      assertThat(failure(TrashedException.class, take)).hasMessageContaining("refers to it");
    }

    remove(SHELF);
    tx(takeTitle);
    assertThat(failure(TrashedException.class, takeKey)).hasMessageContaining("Basket.items");
    tx(em -> em.remove(em.find(Basket.class, 1L)));
    tx(takeKey);
    assertThat(isTrashed(SONG)).isFalse();
  }

  @Test
  void alsoWhereTheClassesAreNotListed() {
    Poster poster = new Poster();
    SmartId id = save(poster);
    tx(em -> shelf(em).extra = em.find(Poster.class, poster.id));
    remove(id);
    Poster other = new Poster();
    other.id = new UUID(2, 2);

    assertThat(failure(TrashedException.class, em -> em.persist(other)))
        .hasMessageContaining("shelf@1 refers to it through Shelf.extra");
    tx(em -> shelf(em).extra = null);
    save(other);
  }
}
