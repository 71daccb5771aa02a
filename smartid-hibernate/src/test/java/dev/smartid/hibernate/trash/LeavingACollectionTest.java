package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a member that the application takes out of a collection. */
class LeavingACollectionTest extends DatabaseTest {
  private static final SmartId FIRST = SmartId.parse("label@1");

  @SmartEntity
  @Entity(name = "Label")
  static class Label {
    @Id Long id;
  }

  @SmartEntity
  @Entity(name = "Photo")
  static class Photo {
    @Id Long id;
    String title;

    @ManyToMany
    @JoinTable(name = "photo_set")
    Set<Label> inSet = new HashSet<>();

    @ManyToMany
    @JoinTable(name = "photo_bag")
    List<Label> inBag = new ArrayList<>();

    @ManyToMany
    @JoinTable(name = "photo_list")
    @OrderColumn
    List<Label> inList = new ArrayList<>();

    @ManyToMany
    @JoinTable(name = "photo_map")
    @MapKeyColumn(name = "slot")
    Map<Long, Label> inMap = new HashMap<>();

    @OneToMany(cascade = CascadeType.ALL)
    @JoinColumn(name = "photo_id")
    Set<Label> byColumn = new HashSet<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "owner_id")
    Set<Label> owned = new HashSet<>();

    @OneToMany(mappedBy = "photo", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Face> faces = new ArrayList<>();
  }

  @SmartEntity
  @Entity(name = "Face")
  static class Face {
    @Id Long id;
    @ManyToOne Photo photo;
  }

  enum Kind {
    SET(photo -> photo.inSet),
    BAG(photo -> photo.inBag),
    LIST(photo -> photo.inList),
    MAP(photo -> photo.inMap.values()),
    JOIN_COLUMN(photo -> photo.byColumn),
    ORPHAN_REMOVAL(photo -> photo.owned);

    @SuppressWarnings("ImmutableEnumChecker") // the functions have no state
    final Function<Photo, Collection<Label>> labels;

    Kind(Function<Photo, Collection<Label>> labels) {
      this.labels = labels;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aMemberThatIsAlsoRemovedLosesItsLinkUnlessItIsAnOrphan(Kind kind) {
    for (int others = 0; others < 2; others++) {
      for (boolean takeOutFirst : List.of(true, false)) {
        unit.wipe(database);
        fill(kind, 1 + others);
        tx(
            em -> {
              Collection<Label> labels = kind.labels.apply(em.find(Photo.class, 1L));
              assertThat(labels).isNotEmpty();
              Label label = em.find(Label.class, 1L);
              if (takeOutFirst) {
                labels.remove(label);
              }
              em.remove(label);
              labels.remove(label);
            });
        restore(FIRST);
        assertThat(labelsOf(kind, 1).contains(1L)).isEqualTo(kind == Kind.ORPHAN_REMOVAL);
        assertThat(labelsOf(kind, 1).contains(2L)).isEqualTo(others == 1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRemovedMemberThatStaysInTheCollectionKeepsItsLink(Kind kind) {
    fill(kind, 3);
    tx(
        em -> {
          kind.labels.apply(em.find(Photo.class, 1L)).remove(em.find(Label.class, 3L));
          em.remove(em.find(Label.class, 1L));
        });
    restore(FIRST);
    assertThat(labelsOf(kind, 1)).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void anOrphanThatJoinsAnotherOwnerStaysLiveWhicheverWasLoadedFirst(long first) {
    fill(Kind.ORPHAN_REMOVAL, 1);
    tx(
        em -> {
          Face face = new Face();
          face.id = 1L;
          face.photo = em.find(Photo.class, 1L);
          face.photo.faces.add(face);
        });
    tx(
        em -> {
          assertThat(em.find(Photo.class, first)).isNotNull();
          Photo from = em.find(Photo.class, 1L);
          Photo to = em.find(Photo.class, 2L);
          Face face = from.faces.remove(0);
          face.photo = to;
          to.faces.add(face);
          to.owned.addAll(from.owned);
          from.owned.clear();
        });
    assertThat(query("select photo.id from Face")).isEqualTo(List.of(2L));
    assertThat(labelsOf(Kind.ORPHAN_REMOVAL, 2)).containsExactly(1L);
  }

  @ParameterizedTest
  @EnumSource
  void anOwnerCanBeRefreshedBeforeTheRemoveIsFlushed(Kind kind) {
    fill(kind, 2);
    tx(
        em -> {
          Photo photo = em.find(Photo.class, 1L);
          assertThat(kind.labels.apply(photo)).hasSize(2);
          em.remove(em.find(Label.class, 1L));
          photo.title = "dropped";
          em.refresh(photo);
          assertThat(photo.title).isNull();
          assertThat(kind.labels.apply(photo)).isNotEmpty();
        });
    assertThat(isTrashed(FIRST)).isTrue();
    assertThat(labelsOf(kind, 1)).containsExactly(2L);
    restore(FIRST);
    assertThat(labelsOf(kind, 1)).containsExactly(1L, 2L);
  }

  /** Photo 1 gets the labels, and photo 2 none. */
  private void fill(Kind kind, int labels) {
    tx(
        em -> {
          Photo photo = photo(1);
          for (long id = 1; id <= labels; id++) {
            Label label = label(id);
            em.persist(label);
            if (kind == Kind.MAP) {
              photo.inMap.put(id, label);
            } else {
              kind.labels.apply(photo).add(label);
            }
          }
          em.persist(photo);
          em.persist(photo(2));
        });
  }

  private List<Long> labelsOf(Kind kind, long photo) {
    return get(
        em ->
            kind.labels.apply(em.find(Photo.class, photo)).stream()
                .map(label -> label.id)
                .sorted()
                .toList());
  }

  private static Photo photo(long id) {
    Photo photo = new Photo();
    photo.id = id;
    return photo;
  }

  private static Label label(long id) {
    Label label = new Label();
    label.id = id;
    return label;
  }
}
