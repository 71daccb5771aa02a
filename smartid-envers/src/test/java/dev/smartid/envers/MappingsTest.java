package dev.smartid.envers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.DiscriminatorFormula;
import org.hibernate.envers.Audited;
import org.hibernate.envers.NotAudited;
import org.hibernate.envers.RevisionEntity;
import org.hibernate.envers.RevisionListener;
import org.hibernate.envers.RevisionNumber;
import org.hibernate.envers.RevisionTimestamp;
import org.junit.jupiter.api.Test;

/** Rarer mappings. The import must give the documents that the library has written itself. */
class MappingsTest extends DatabaseTest {
  enum Side {
    RIGHT,
    LEFT
  }

  @Entity(name = "Edit")
  @RevisionEntity(ByAnn.class)
  static class Edit {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    @RevisionNumber
    int serial;

    @RevisionTimestamp Date made;

    @ManyToOne(fetch = FetchType.LAZY)
    Editor editor;
  }

  public static class ByAnn implements RevisionListener {
    @Override
    public void newRevision(Object revision) {
      ((Edit) revision).editor = new Editor();
    }
  }

  @Entity(name = "Editor")
  static class Editor {
    @Id Long id = 1L;
    String login = "ann";
  }

  @Entity(name = "Album")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Album {
    @Id UUID id = new UUID(1, 2);

    @Column(name = "`Title`")
    String title = "First";

    @Enumerated(EnumType.STRING)
    Side side = Side.LEFT;

    @Lob String notes = "long";
    byte[] picture = {1, 2};
    Duration playing = Duration.ofSeconds(90);
    double rating = 0.1;

    @OneToMany(mappedBy = "album")
    @OrderColumn(name = "place")
    List<Track> tracks = new ArrayList<>();

    @ManyToMany @OrderColumn List<Review> reviews = new ArrayList<>();
    @ElementCollection Map<Track, String> comments = new HashMap<>();
    @ElementCollection @OrderColumn List<Credit> credits = new ArrayList<>();
  }

  @Entity(name = "Review")
  @Audited
  @SmartEntity
  static class Review {
    @Id Long id;

    Review() {}

    Review(long id) {
      this.id = id;
    }
  }

  @Entity(name = "Medium")
  @DiscriminatorFormula("case when grooves is null then 'Medium' else 'Vinyl' end")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Medium {
    @Id Long id = 1L;

    @ColumnTransformer(read = "weight / 10", write = "? * 10")
    int weight = 4;
  }

  @Entity(name = "Vinyl")
  @Audited
  static class Vinyl extends Medium {
    Integer grooves = 2;
  }

  @Embeddable
  static class Credit {
    String person;
    @NotVersioned String phone;

    Credit() {}

    Credit(String person, String phone) {
      this.person = person;
      this.phone = phone;
    }
  }

  @Entity(name = "Track")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Track {
    @Id Long id;
    @ManyToOne Album album;

    @Override
    public String toString() {
      return "track " + id;
    }
  }

  @Entity(name = "Cover")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Cover {
    @Id UUID id;
    @MapsId @OneToOne Album album;
    String colour = "red";
  }

  static class PressingKey implements Serializable {
    Long track;
    Side side;

    @Override
    public boolean equals(Object other) {
      return other instanceof PressingKey key && track.equals(key.track) && side == key.side;
    }

    @Override
    public int hashCode() {
      return Objects.hash(track, side);
    }
  }

  @Entity(name = "Pressing")
  @IdClass(PressingKey.class)
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Pressing {
    @Id @ManyToOne Track track;

    @Id
    @Enumerated(EnumType.STRING)
    Side side = Side.RIGHT;

    int copies = 5;
  }

  @Entity(name = "Label")
  @Audited
  @SmartEntity(keep = Keep.HISTORY)
  static class Label {
    @Id Long id = 1L;
    @Embedded Office office = new Office();

    @Column(insertable = false, updatable = false, columnDefinition = "integer default 7")
    Integer founded;

    @NotAudited @ElementCollection Set<String> genres = new HashSet<>(Set.of("jazz"));
  }

  @Embeddable
  static class Office {
    String city = "Oslo";
    @NotAudited String street = "Quay";
  }

  @Test
  void theImportWritesTheDocumentsThatTheLibraryWrites() {
    clock.advance(Duration.between(clock.instant(), Instant.now()).plusDays(1));
    tx(em -> em.persist(new Editor()));
    Album album = new Album();
    tx(
        em -> {
          em.persist(album);
          em.persist(new Vinyl());
          for (long key = 1; key <= 2; key++) {
            Track track = new Track();
            track.id = key;
            track.album = album;
            album.tracks.add(track);
            album.comments.put(track, "track " + key);
            album.credits.add(new Credit("bob", "phone " + key));
            em.persist(track);
          }
          Cover cover = new Cover();
          cover.album = album;
          em.persist(cover);
          Pressing pressing = new Pressing();
          pressing.track = album.tracks.get(0);
          em.persist(pressing);
        });
    tx(
        em -> {
          Album found = em.find(Album.class, album.id);
          found.notes = "longer";
          found.credits.remove(1);
          found.comments.remove(found.tracks.get(0));
          Collections.reverse(found.tracks);
          em.remove(em.find(Cover.class, album.id));
          em.createQuery("from Pressing", Pressing.class).getSingleResult().copies++;
        });
    List<Object> own = documents();
    unit.sql("delete from smartid_history");

    EnversImport.of(unit.factory()).withActorFrom("editor.login").run();

    assertThat(documents()).hasSize(11).isEqualTo(own);
    assertThat(unit.sql("select distinct actor from smartid_history")).containsExactly("ann");
  }

  @Test
  void anAuditedListStillHidesItsTrashedMembers() {
    tx(em -> em.persist(new Editor()));
    Album album = new Album();
    album.reviews.addAll(List.of(new Review(1), new Review(2)));
    SmartId id = save(album, album.reviews.get(0), album.reviews.get(1));

    remove(SmartId.of("review", 1));

    tx(
        em ->
            assertThat(find(em, Album.class, id).reviews)
                .extracting(review -> review.id)
                .containsExactly(2L));
  }

  @Test
  void whatEnversDoesNotWriteIsLeftOut() {
    clock.advance(Duration.between(clock.instant(), Instant.now()).plusDays(1));
    tx(em -> em.persist(new Editor()));
    SmartId label = save(new Label());
    unit.sql("delete from smartid_history");

    EnversImportReport report = EnversImport.of(unit.factory()).withoutActor().run();

    assertThat(report.missingFields())
        .containsExactly("label.founded", "label.genres", "label.office.street");
    assertThat(versions(label))
        .extracting(EntityVersion::json)
        .containsExactly(
            "{\"office\":{\"city\":\"Oslo\"}}",
            "{\"founded\":7,\"genres\":[\"jazz\"],\"office\":{\"city\":\"Oslo\",\"street\":\"Quay\"}}");
  }

  private List<Object> documents() {
    return unit.sql(
        "select concat(entity_id, ' ', action, ' ', state) from smartid_history order by entity_id, version_number");
  }
}
