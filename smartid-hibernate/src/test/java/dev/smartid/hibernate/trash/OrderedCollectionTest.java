package dev.smartid.hibernate.trash;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKey;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.hibernate.annotations.ListIndexBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lists and maps of smart entities, whose trashed members keep their positions and keys. */
class OrderedCollectionTest extends DatabaseTest {
  @Entity(name = "Album")
  @SmartEntity
  static class Album {
    @Id @GeneratedSmartId SmartId id;

    @OneToMany(mappedBy = "album", cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderColumn(name = "inverse_at")
    List<Track> inverse = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "joined_id")
    @OrderColumn(name = "joined_at")
    @ListIndexBase(1)
    List<Track> joined = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinTable(name = "linked")
    @OrderColumn
    List<Track> linked = new ArrayList<>();

    @ManyToMany(cascade = CascadeType.PERSIST)
    @JoinTable(name = "slots")
    @MapKeyColumn(name = "slot")
    Map<String, Track> slots = new HashMap<>();

    @OneToMany(cascade = CascadeType.PERSIST)
    @JoinColumn(name = "named_id")
    @MapKey(name = "title")
    Map<String, Track> named = new HashMap<>();
  }

  @Entity(name = "Track")
  @SmartEntity
  static class Track {
    @Id @GeneratedSmartId SmartId id;
    String title;
    @ManyToOne Album album;

    String getTitle() {
      return title;
    }
  }

  enum Mapping {
    INVERSE,
    JOINED,
    LINKED;

    List<Track> of(Album album) {
      return this == INVERSE ? album.inverse : this == JOINED ? album.joined : album.linked;
    }

    Track track(Album album, String title) {
      Track track = new Track();
      track.title = title;
      track.album = this == INVERSE ? album : null;
      return track;
    }
  }

  private Album album(Mapping mapping) {
    Album album = new Album();
    List.of("a", "b", "c").forEach(title -> mapping.of(album).add(mapping.track(album, title)));
    save(album);
    return album;
  }

  @ParameterizedTest
  @EnumSource
  void aLoadedListWithAHiddenMemberCanBeFetchedAgain(Mapping mapping) {
    Album album = album(mapping);
    remove(mapping.of(album).get(0).id);
    tx(
        em -> {
          Album loaded = em.find(Album.class, album.id);
          assertThat(titles(mapping.of(loaded))).isEqualTo("bc");
          String hql = "from Album a join fetch a." + mapping.name().toLowerCase(Locale.ROOT);
          assertThat(titles(mapping.of(em.createQuery(hql, Album.class).getSingleResult())))
              .isEqualTo("bc");
        });
  }

  /**
   * Hibernate takes a copy's unchanged list for no change, whatever has become of the stored one.
   */
  @Test
  void mergingAnUnchangedListWritesNothing() {
    Album copy = album(Mapping.LINKED);
    edit(Album.class, copy.id, album -> Collections.reverse(album.linked));

    tx(em -> em.merge(copy));

    tx(em -> assertThat(titles(em.find(Album.class, copy.id).linked)).isEqualTo("cba"));
  }

  @Test
  void aListIsFetchedThroughAReferenceToItsOwner() {
    remove(album(Mapping.INVERSE).inverse.get(0).id);
    String hql = "from Track t join fetch t.album a join fetch a.inverse where t.title = 'c'";
    tx(
        em ->
            assertThat(titles(em.createQuery(hql, Track.class).getSingleResult().album.inverse))
                .isEqualTo("bc"));
  }

  @Test
  void aRefreshCascadesPastAMemberWhoseRemovalIsFlushed() {
    SmartId id = album(Mapping.INVERSE).id;
    tx(
        em -> {
          Album album = em.find(Album.class, id);
          em.remove(album.inverse.get(0));
          em.flush();
          em.refresh(album);
        });
    tx(em -> assertThat(titles(em.find(Album.class, id).inverse)).isEqualTo("bc"));
  }

  private static String titles(List<Track> tracks) {
    return tracks.stream().map(Track::getTitle).collect(joining());
  }

  private String titles(Mapping mapping, Album album) {
    String lazily = get(em -> titles(mapping.of(em.find(Album.class, album.id))));
    String hql = "from Album a left join fetch a." + mapping.name().toLowerCase(Locale.ROOT);
    tx(
        em ->
            assertThat(titles(mapping.of(em.createQuery(hql, Album.class).getSingleResult())))
                .isEqualTo(lazily));
    tx(
        em ->
            assertThat(
                    titles(
                        mapping.of(
                            smart(em)
                                .history()
                                .asOf(Album.class, album.id, clock.instant())
                                .orElseThrow())))
                .isEqualTo(lazily));
    return lazily;
  }

  @ParameterizedTest
  @EnumSource
  void aTrashedMemberLeavesNoHoleAndReturnsToItsPlace(Mapping mapping) {
    Album album = album(mapping);
    SmartId middle = mapping.of(album).get(1).id;
    remove(middle);
    assertThat(titles(mapping, album)).isEqualTo("ac");

    edit(Album.class, album.id, managed -> mapping.of(managed).add(mapping.track(managed, "d")));
    assertThat(titles(mapping, album)).isEqualTo("acd");
    edit(Album.class, album.id, managed -> Collections.reverse(mapping.of(managed)));
    assertThat(titles(mapping, album)).isEqualTo("dca");

    restore(middle);
    assertThat(titles(mapping, album)).isEqualTo("dbca");
    tx(
        em ->
            assertThat(
                    titles(
                        mapping.of(smart(em).history().at(Album.class, album.id, 1).orElseThrow())))
                .isEqualTo("abc"));
  }

  @ParameterizedTest
  @EnumSource
  void orphansReturnInOrder(Mapping mapping) {
    Album album = album(mapping);
    edit(Album.class, album.id, managed -> mapping.of(managed).remove(0));
    assertThat(titles(mapping, album)).isEqualTo("bc");
    edit(Album.class, album.id, managed -> mapping.of(managed).clear());
    assertThat(titles(mapping, album)).isEmpty();
    mapping.of(album).forEach(track -> restore(track.id));
    assertThat(titles(mapping, album)).isEqualTo("abc");
  }

  @ParameterizedTest
  @EnumSource
  void theOwnerReturnsWithItsOrderAndAMergeRevivesNothing(Mapping mapping) {
    Album album = album(mapping);
    remove(mapping.of(album).get(0).id);
    remove(album.id);
    restore(album.id);
    assertThat(titles(mapping, album)).isEqualTo("bc");
    Collections.swap(mapping.of(album), 1, 2);
    tx(em -> em.merge(album));
    assertThat(titles(mapping, album)).isEqualTo("cb");
  }

  @Test
  void aMapKeepsATrashedMembersKeyUntilAnotherTakesIt() {
    Album album = new Album();
    for (String title : List.of("a", "b", "c")) {
      Track track = Mapping.LINKED.track(album, title);
      album.slots.put("side " + title, track);
      album.named.put(title, track);
    }
    SmartId id = save(album);
    remove(album.named.get("a").id);
    remove(album.named.get("b").id);
    edit(
        Album.class,
        id,
        managed -> {
          assertThat(managed.slots).containsOnlyKeys("side c");
          managed.slots.put("side a", managed.slots.remove("side c"));
          managed.named.put("d", Mapping.LINKED.track(managed, "d"));
          managed.named.remove("c");
        });
    restore(album.named.get("a").id);
    restore(album.named.get("b").id);

    tx(
        em -> {
          for (Album back :
              List.of(
                  em.find(Album.class, id),
                  smart(em).history().asOf(Album.class, id, clock.instant()).orElseThrow())) {
            assertThat(back.slots.entrySet())
                .extracting(slot -> slot.getKey() + "=" + slot.getValue().getTitle())
                .containsExactlyInAnyOrder("side a=c", "side b=b");
            assertThat(back.named).containsOnlyKeys("a", "b", "d");
          }
        });
  }
}
