package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cached collections that join on another column than their owner's id. */
class ReferencedColumnCacheTest extends MappingTest {
  private static final SmartId BOAT = SmartId.of("boat", 1);

  @Entity(name = "Harbour")
  @SmartEntity
  static class Harbour extends Keyed {
    @Column(unique = true)
    String code;

    String country;
    Integer dock;

    @ManyToMany
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @JoinTable(
        name = "Harbour_guests",
        joinColumns = @JoinColumn(name = "harbour_code", referencedColumnName = "code"))
    Set<Boat> guests = new HashSet<>();

    @OneToMany
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @JoinColumn(name = "home", referencedColumnName = "code")
    Set<Boat> fleet = new HashSet<>();

    @ManyToMany
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @JoinTable(
        name = "Harbour_docked",
        joinColumns = {
          @JoinColumn(name = "country", referencedColumnName = "country"),
          @JoinColumn(name = "dock", referencedColumnName = "dock")
        })
    Set<Boat> docked = new HashSet<>();
  }

  @Entity(name = "Boat")
  @SmartEntity
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Boat extends Keyed {}

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "hibernate.cache.use_second_level_cache", "true",
        "hibernate.cache.region.factory_class", "jcache",
        "hibernate.javax.cache.missing_cache_strategy", "create");
  }

  private static List<Integer> sizes(EntityManager em) {
    Harbour harbour = em.find(Harbour.class, 1L);
    return List.of(harbour.guests.size(), harbour.fleet.size(), harbour.docked.size());
  }

  private void assertSizes(int size) {
    tx(em -> assertThat(sizes(em)).containsExactly(size, size, size));
  }

  @BeforeEach
  void saveAndWarm() {
    List<Boat> boats = List.of(with(1, new Boat()), with(2, new Boat()));
    Harbour harbour = with(1, new Harbour(), it -> it.code = "OSL");
    harbour.guests.addAll(boats);
    harbour.fleet.addAll(boats);
    harbour.docked.addAll(boats);
    harbour.country = "NO";
    harbour.dock = 7;
    save(boats.get(0), boats.get(1), harbour);
    assertSizes(2);
  }

  @Test
  void laterTransactionsSeeARemoveAndARestore() {
    remove(BOAT);
    assertSizes(1);
    restore(BOAT);
    assertSizes(2);
    execute("delete from Boat");
    assertSizes(0);
  }

  @Test
  void aTransactionSeesItsOwnRemoveAndOthersDoNot() {
    tx(
        em -> {
          em.remove(em.find(Boat.class, 1L));
          em.flush();
          em.clear();
          assertThat(sizes(em)).containsExactly(1, 1, 1);
          assertSizes(2);
        });
    assertSizes(1);
  }

  @Test
  void aTransactionSeesItsOwnRestore() {
    remove(BOAT);
    assertSizes(1);
    tx(
        em -> {
          smart(em).trash().restore(BOAT);
          assertThat(sizes(em)).containsExactly(2, 2, 2);
        });
  }
}
