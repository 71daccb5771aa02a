package dev.smartid.hibernate.ids;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.criteria.CriteriaQuery;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@link SmartId} in columns and queries, and entities that keep another key. */
class IdMappingTest extends DatabaseTest {
  @Entity(name = "Account")
  @SmartEntity("user")
  static class Account {
    @Id @GeneratedSmartId SmartId id;

    @Column(name = "points_at")
    SmartId pointer;

    @ElementCollection Set<SmartId> bookmarks = new HashSet<>();
    @ManyToOne Account friend;
    @Version Long lockNumber;
  }

  @Entity(name = "Country")
  @SmartEntity
  static class Country {
    @Id SmartId id;
  }

  @Entity(name = "Owner")
  @SmartEntity
  static class Owner {
    @Id long id;
  }

  @Entity(name = "Shelf")
  @SmartEntity
  static class Shelf {
    @Id @GeneratedValue Integer id;
  }

  @Entity(name = "Device")
  @SmartEntity
  static class Device {
    @Id @GeneratedValue UUID id;
  }

  @Entity(name = "Label")
  @SmartEntity
  static class Label {
    @Id String id;
    String text;
  }

  @Entity(name = "Bookmark")
  static class Bookmark {
    @Id SmartId id;
  }

  private static Account account(SmartId id) {
    Account account = new Account();
    account.id = id;
    return account;
  }

  private static Label label(String id) {
    Label label = new Label();
    label.id = id;
    return label;
  }

  @ParameterizedTest
  @ValueSource(strings = {"a@b", "Zoë", "50%_off", "a/b", "'; drop", "\uD83D\uDE00", " padded "})
  void anyKeyRoundTripsThroughTheDatabase(String key) {
    SmartId id = SmartId.of("user", key);
    Account account = account(id);
    account.pointer = id;
    account.bookmarks.add(id);
    save(account, label(key));

    tx(
        em -> {
          Account found = em.find(Account.class, SmartId.parse(id.toString()));
          assertThat(List.of(found.id, found.pointer, found.bookmarks.iterator().next()))
              .extracting(SmartId::key)
              .containsOnly(key);
          assertThat(find(em, Label.class, SmartId.of("label", key)).id).isEqualTo(key);
        });
    assertThat(versions(id)).hasSize(1);
    assertThat(versions(SmartId.of("label", key))).hasSize(1);
  }

  @Test
  void idsThatDifferInCaseAreDifferentEverywhere() {
    Account upper = account(SmartId.parse("user@Main"));
    Account lower = account(SmartId.parse("user@main"));
    lower.friend = upper;
    lower.pointer = upper.id;
    lower.bookmarks.addAll(List.of(upper.id, lower.id));
    save(upper, lower);
    remove(upper.id);

    assertThat(query("select id from Account")).isEqualTo(List.of(lower.id));
    for (String column : List.of("pointer", "friend.id")) {
      tx(
          em ->
              assertThat(
                      em.createQuery("from Account a where a." + column + " = :id", Account.class)
                          .setParameter("id", lower.id)
                          .getResultList())
                  .isEmpty());
    }
    assertThat(versions(lower.id)).hasSize(1);
    tx(em -> assertThat(em.find(Account.class, lower.id).bookmarks).hasSize(2));
  }

  @Test
  void anIdOfFullLengthFitsEveryColumn() {
    SmartId id = SmartId.of("user", "k".repeat(SmartId.MAX_LENGTH - "user@".length()));
    Account account = account(id);
    account.pointer = id;
    account.friend = account;
    account.bookmarks.add(id);
    remove(save(account));
    assertThat(versions(id)).hasSize(2);
  }

  @Test
  void anIdBindsInEveryKindOfQuery() {
    SmartId id = save(account(null), account(null));
    List<SmartId> ids = List.of(id, SmartId.of("user", "nobody"));
    tx(
        em -> {
          assertThat(
                  em.createQuery("select id from Account where id = :id", SmartId.class)
                      .setParameter("id", id)
                      .getResultList())
              .containsExactly(id);
          assertThat(
                  em.createQuery("select id from Account where id in :ids", SmartId.class)
                      .setParameter("ids", ids)
                      .getResultList())
              .containsExactly(id);
          assertThat(
                  em.createQuery("select id from Account where id = '" + id + "'", SmartId.class)
                      .getResultList())
              .containsExactly(id);
          assertThat(
                  em.createQuery("select id from Account where id like 'user@%'", SmartId.class)
                      .getResultList())
              .hasSize(2);

          CriteriaBuilder builder = em.getCriteriaBuilder();
          CriteriaQuery<SmartId> criteria = builder.createQuery(SmartId.class);
          jakarta.persistence.criteria.Path<SmartId> path = criteria.from(Account.class).get("id");
          assertThat(
                  em.createQuery(criteria.select(path).where(builder.equal(path, id), path.in(ids)))
                      .getResultList())
              .containsExactly(id);

          Session session = em.unwrap(Session.class);
          assertThat(
                  session
                      .createNativeQuery(
                          "select id from Account where id = :id and id in (:ids)", String.class)
                      .setParameter("id", id)
                      .setParameter("ids", ids)
                      .getResultList())
              .containsExactly(id.toString());
          assertThat(
                  session
                      .createNativeQuery("select id from Account", SmartId.class)
                      .getResultList())
              .contains(id);
        });
  }

  @Test
  void aGeneratedIdIsRandomUnlessOneIsAssigned() {
    assertThat(save(account(null)).toString()).matches("user@[0-9a-f]{32}");
    assertThat(save(account(SmartId.of("user", 7)))).hasToString("user@7");
    assertThat(get(em -> em.merge(account(SmartId.of("user", 8)))).id).hasToString("user@8");
    assertThat(get(em -> em.merge(account(null))).id.toString()).matches("user@[0-9a-f]{32}");
    assertThat(unit.count("smartid_history")).isEqualTo(4);
  }

  @Test
  void anIdOfAnotherTypeOrFormIsRefused() {
    Country country = new Country();
    country.id = SmartId.parse("order@7");
    for (Object entity : List.of(account(SmartId.parse("order@7")), country)) {
      assertThat(failure(InvalidSmartIdException.class, em -> em.persist(entity)))
          .hasMessageContaining("'order'")
          .hasMessageMatching(".*'(user|country)'.*");
      failure(InvalidSmartIdException.class, em -> em.merge(entity));
    }
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em -> em.persist(account(SmartId.parse("user@country@1")))))
        .hasMessageContaining("@ComposedId");
    assertThat(failure(InvalidSmartIdException.class, em -> em.persist(label(""))))
        .hasMessageContaining("Label");
  }

  @Test
  void anExistingKeyIsFoundByItsIdAlone() {
    Owner owner = new Owner();
    owner.id = 7;
    Shelf shelf = new Shelf();
    Device device = new Device();
    save(owner, shelf, device, label("Main"));
    SmartId deviceId = idOf(device);
    assertThat(idOf(owner)).hasToString("owner@7");
    assertThat(deviceId).hasToString("device@" + device.id.toString().replace("-", ""));

    tx(
        em -> {
          SmartSession smart = smart(em);
          assertThat(smart.find(SmartId.of("owner", 7))).containsInstanceOf(Owner.class);
          assertThat(smart.find(SmartId.of("shelf", shelf.id))).containsInstanceOf(Shelf.class);
          assertThat(smart.find(SmartId.of("label", "Main"))).containsInstanceOf(Label.class);
          for (String key :
              List.of(
                  deviceId.key(),
                  device.id.toString(),
                  device.id.toString().toUpperCase(Locale.ROOT))) {
            assertThat(smart.find(SmartId.of("device", key))).containsInstanceOf(Device.class);
            assertThat(smart.history().versions(SmartId.of("device", key)))
                .extracting(EntityVersion::id)
                .containsExactly(deviceId);
          }
          for (String absent :
              List.of(
                  "order@7",
                  "owner@8",
                  "owner@007",
                  "owner@x",
                  "owner@owner@7",
                  "shelf@99999999999",
                  "device@7",
                  "label@MAIN")) {
            assertThat(smart.find(SmartId.parse(absent))).as(absent).isEmpty();
          }
          assertThat(smart.find(Shelf.class, SmartId.of("owner", 7))).isEmpty();
          assertThat(smart.find(Owner.class, SmartId.of("order", 7))).isEmpty();
        });
    for (SmartId id : List.of(idOf(owner), idOf(shelf), deviceId, SmartId.of("label", "Main"))) {
      remove(id);
      assertThat(isTrashed(id)).isTrue();
      restore(id);
      assertThat(versions(id)).hasSize(3);
    }
  }

  @Test
  void aTextKeyKeepsOneHistoryHoweverTheDatabaseMatchesIt() {
    SmartId id = save(label("Main"));
    String spelling = database.isInnoDb() ? "MAIN" : "Main"; // its default collation ignores case
    tx(em -> em.find(Label.class, spelling).text = "edited");
    tx(
        em -> {
          Label label = em.find(Label.class, spelling);
          assertThat(smart(em).idOf(label)).isEqualTo(id);
          label.text = "again";
          em.flush();
          em.remove(label);
        });
    assertThat(versions(id)).hasSize(3);
    assertThat(unit.count("smartid_history")).isEqualTo(3);
  }

  @Test
  void idOfLeavesAReferenceUnloadedAndNamesWhatHasNoId() {
    SmartId id = save(account(null));
    tx(
        em -> {
          Account reference = em.getReference(Account.class, id);
          assertThat(smart(em).idOf(reference)).isEqualTo(id);
          assertThat(Hibernate.isInitialized(reference)).isFalse();
          assertThatThrownBy(() -> smart(em).idOf(new Device()))
              .isInstanceOf(SmartIdException.class)
              .hasMessageContaining("Persist it first");
          assertThatThrownBy(() -> smart(em).idOf(new Bookmark()))
              .isInstanceOf(SmartIdException.class)
              .hasMessageContaining("@SmartEntity");
        });
  }

  @Test
  void aPlainEntityMayHaveAnyIdAndIsReallyDeleted() {
    Bookmark bookmark = new Bookmark();
    bookmark.id = SmartId.parse("anything@1");
    tx(em -> em.persist(bookmark));
    tx(em -> em.remove(em.find(Bookmark.class, bookmark.id)));
    assertThat(unit.count("Bookmark")).isZero();
    assertThat(unit.count("smartid_history")).isZero();
  }
}
