package dev.smartid.hibernate.relations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityTags;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagFilter;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.NamedQuery;
import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.criteria.CriteriaQuery;
import jakarta.persistence.criteria.Root;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.query.SelectionQuery;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Test;

/** Tags on entities with every kind of key. */
class TagTest extends DatabaseTest {
  @Entity(name = "Contact")
  @SmartEntity
  @NamedQuery(name = "tagged", query = "select c.id from Contact c where tagged_all(c, :names)")
  static class Contact {
    @Id Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Note note;

    @ManyToMany Set<Device> devices = new HashSet<>();
  }

  @Entity(name = "Email")
  @SmartEntity
  static class Email {
    @Id
    @ComposedId(parent = "contact")
    SmartId id;
  }

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id String code;
  }

  @Entity(name = "Device")
  @SmartEntity
  static class Device {
    @Id UUID id = UUID.randomUUID();
  }

  @Entity(name = "Relic")
  @SmartEntity
  static class Relic {
    @Id
    @JdbcTypeCode(SqlTypes.BINARY)
    @Column(length = 16)
    UUID id = UUID.randomUUID();
  }

  @Embeddable
  record Place(String hall, int seat, DayOfWeek weekday, LocalDate since, UUID owner) {}

  @Entity(name = "Seat")
  @SmartEntity
  static class Seat {
    @EmbeddedId Place place;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.tags.enabled",
        " True ",
        "hibernate.cache.use_second_level_cache",
        "true",
        "hibernate.cache.use_query_cache",
        "true",
        "hibernate.cache.region_prefix",
        UUID.randomUUID().toString(),
        "hibernate.javax.cache.missing_cache_strategy",
        "create");
  }

  private SmartId contact(long key, String... tags) {
    Contact contact = new Contact();
    contact.id = key;
    return tagged(contact, tags);
  }

  private SmartId tagged(Object entity, String... tags) {
    return get(
        em -> {
          em.persist(entity);
          SmartId id = smart(em).idOf(entity);
          Arrays.stream(tags).forEach(name -> smart(em).tags().add(id, name));
          return id;
        });
  }

  private <T> T tags(Function<Tags, T> work) {
    return get(em -> work.apply(smart(em).tags()));
  }

  private <T> List<T> list(Function<Tags, List<T>> work) {
    return tags(work);
  }

  private void change(Consumer<Tags> work) {
    tx(em -> work.accept(smart(em).tags()));
  }

  private List<String> namesOf(SmartId id) {
    return names(tags(tags -> tags.of(id)));
  }

  private static List<String> names(List<TagLink> links) {
    return links.stream().map(link -> link.tag().name()).toList();
  }

  private List<SmartId> with(String name) {
    return tags(tags -> tags.taggedWith(name));
  }

  @Test
  void aLinkAndItsTagAreEntitiesWithHistory() {
    SmartId id = contact(7);
    TagLink link =
        tags(
            tags ->
                tags.add(
                    id,
                    "Supplier",
                    Map.of("note", "<b>'; drop", "rating", 5, "share", 0.5, "by", List.of(id))));
    assertThat(link.id()).hasToString("tagLink@contact@7@tag@supplier");
    assertThat(link.entity()).isEqualTo(id);
    change(tags -> tags.define("SUPPLIER").setColor(" #FA0 "));
    change(tags -> tags.add(id, "supplier"));
    tx(
        em -> {
          TagLink found = find(em, TagLink.class, link.id());
          assertThat(found.data())
              .isEqualTo(
                  Map.of(
                      "note",
                      "<b>'; drop",
                      "rating",
                      5,
                      "share",
                      new BigDecimal("0.5"),
                      "by",
                      List.of("contact@7")));
          assertThat(found.tag().color()).isEqualTo("#fa0");
          assertThat(smart(em).find(SmartId.parse("tag@supplier"))).containsSame(found.tag());
        });
    change(tags -> tags.add(id, "supplier", Map.of("rating", 4)));
    assertThat(versions(link.id())).hasSize(2);
    assertThat(versions(link.tag().id())).hasSize(2);
    assertThat(versions(id)).hasSize(1);
    tx(
        em ->
            assertThat(smart(em).history().revert(TagLink.class, link.id(), 1).data())
                .containsEntry("rating", 5));
  }

  @Test
  void spellingsOfOneNameAreOneTagShownAsFirstTyped() {
    String longName = "供应商".repeat(33);
    SmartId id =
        contact(
            1,
            "Supplier",
            " supplier ",
            "SUPPLIER\u00a0",
            "Caf\u00e9",
            "CAFE\u0301",
            "Straße",
            "STRASSE",
            "key  account",
            "Key\tAccount",
            "cafe",
            longName,
            longName + "x");
    assertThat(namesOf(id))
        .containsExactly(
            "cafe", "Caf\u00e9", "key account", "Straße", "Supplier", longName, longName + "x");
    assertThat(with("cafe\u0301 ")).containsExactly(id);
    assertThat(with(longName)).containsExactly(id);
    assertThat(list(Tags::all)).hasSize(7);
  }

  @Test
  void badInputIsRefusedBeforeAnythingChanges() {
    SmartId id = contact(1, "old");
    change(
        tags -> {
          for (String name :
              List.of(" ", "a\u0000", "x".repeat(101), "x".repeat(5_000_000), "\ud800")) {
            assertThatThrownBy(() -> tags.add(id, name))
                .isInstanceOf(InvalidSmartIdException.class)
                .hasMessageStartingWith("A tag's name");
            assertThat(tags.taggedWith(name)).isEmpty();
          }
          assertThatThrownBy(() -> tags.set(id, List.of("new", "a\u0000")))
              .isInstanceOf(InvalidSmartIdException.class);
          assertThatThrownBy(() -> tags.add(id, "new", Map.of("odd", new Object())))
              .hasMessageContaining("data.odd");
          assertThatThrownBy(() -> tags.add(id, "new", Map.of("long", "x".repeat(70_000))))
              .hasMessageContaining("65536");
          assertThatThrownBy(() -> tags.add(SmartId.of("contact", 2), "new"))
              .isInstanceOf(UnknownIdException.class);
          assertThatThrownBy(() -> tags.define("old").setColor("red;x"))
              .hasMessageContaining("#rrggbb");
        });
    assertThat(list(Tags::all)).extracting(SmartTag::name).containsExactly("old");
    remove(id);
    failure(TrashedException.class, em -> smart(em).tags().add(id, "new"));
  }

  @Test
  void anEntityListsOnlyItsOwnTags() {
    SmartId one = contact(1, "a");
    contact(10, "b");
    SmartId email = get(em -> smart(em).attach(one, new Email()).id);
    change(tags -> tags.add(email, "c"));
    List<SmartId> notes =
        Stream.of("x_", "xy")
            .map(
                code -> {
                  Note note = new Note();
                  note.code = code;
                  return tagged(note, code);
                })
            .toList();
    assertThat(namesOf(one)).containsExactly("a");
    assertThat(namesOf(email)).containsExactly("c");
    assertThat(namesOf(notes.get(0))).containsExactly("x_");
    assertThat(with("x_")).containsExactly(notes.get(0));
  }

  @Test
  void tagUntagAndTagAgainMakesOneLinkThatStartsAfresh() {
    SmartId id = contact(1);
    SmartId link = tags(tags -> tags.add(id, "a", Map.of("old", true)).id());
    change(tags -> tags.remove(id, "A"));
    change(tags -> tags.remove(id, "A"));
    assertThat(with("a")).isEmpty();
    assertThat(tags(tags -> tags.add(id, "a")).data()).isEmpty();
    assertThat(versions(link)).hasSize(3);
    change(
        tags -> {
          for (String name : List.of("a", "b")) {
            tags.add(id, name);
            tags.remove(id, name);
            tags.add(id, name);
          }
        });
    assertThat(namesOf(id)).containsExactly("a", "b");
    assertThat(unit.count("smartid_tag_link")).isEqualTo(2);
  }

  @Test
  void racersCreateOneTagAndOneLinkWithoutAnError() {
    SmartId shared = contact(100);
    List<SmartId> own = LongStream.range(0, 8).mapToObj(this::contact).toList();
    for (int round = 0; round < 2; round++) { // new, and then from the trash
      assertThat(
              race(
                  8,
                  (race, thread) ->
                      change(
                          tags -> {
                            assertThat(tags.of(own.get(thread))).isEmpty();
                            race.meet();
                            tags.add(own.get(thread), "Hot");
                          })))
          .isEmpty();
      assertThat(
              race(
                  8,
                  (race, thread) ->
                      change(
                          tags -> {
                            assertThat(tags.of(shared)).isEmpty();
                            race.meet();
                            tags.add(shared, "hot", Map.of("by", thread));
                          })))
          .isEmpty();
      assertThat(with("hot")).hasSize(9);
      assertThat(unit.count("smartid_tag")).isOne();
      assertThat(race(8, (race, thread) -> change(tags -> tags.remove(shared, "hot")))).isEmpty();
      own.forEach(id -> change(tags -> tags.remove(id, "hot")));
    }
  }

  @Test
  void tagsGoToTheTrashWithTheirEntityAndReturnWithTheirData() {
    SmartId id = contact(1, "dropped");
    SmartId email = get(em -> smart(em).attach(id, new Email()).id);
    change(
        tags -> {
          tags.add(id, "a", Map.of("note", "kept"));
          tags.add(email, "a");
          tags.remove(id, "dropped");
        });
    List<Consumer<EntityManager>> deletes =
        List.of(
            em -> em.remove(find(em, Contact.class, id)),
            em -> em.createQuery("delete from Contact").executeUpdate());
    for (Consumer<EntityManager> delete : deletes) {
      tx(
          em -> {
            assertThat(smart(em).tags().of(id)).hasSize(1);
            delete.accept(em);
            assertThat(smart(em).tags().taggedWith("a")).isEmpty();
            assertThat(smart(em).tags().of(id)).isEmpty();
          });
      restore(id);
      assertThat(with("a")).containsExactly(id, email);
      assertThat(list(tags -> tags.of(id)))
          .extracting(TagLink::data)
          .containsExactly(Map.of("note", "kept"));
    }
  }

  @Test
  void aTagThatArrivesDuringTheRemoveGoesAlong() {
    SmartId id = contact(1);
    tx(
        em -> {
          smart(em).tags().add(id, "mine");
          em.remove(find(em, Contact.class, id));
          change(tags -> tags.add(id, "theirs"));
        });
    assertThat(Stream.of("mine", "theirs").map(this::with)).allMatch(List::isEmpty);
    tx(
        em -> {
          smart(em).trash().restore(id);
          assertThat(names(smart(em).tags().of(id))).containsExactly("mine", "theirs");
        });
  }

  @Test
  void aTrashedTagHidesItsLinksUntilRestoredAndAddingItDoesNotBringThemBack() {
    SmartId first = contact(1, "Old");
    SmartId tag = SmartId.of("tag", "old");
    remove(tag);
    assertThat(namesOf(first)).isEmpty();
    assertThat(with("old")).isEmpty();
    tx(em -> assertThat(smart(em).tags().tag("old")).isEmpty());
    restore(tag);
    assertThat(with("old")).containsExactly(first);
    remove(tag);
    SmartId second = contact(2, "OLD");
    assertThat(with("old")).containsExactly(second);
    assertThat(namesOf(second)).containsExactly("OLD");
  }

  @Test
  void anEntitysTagsResolveAsOneCollectionThatAFormCanSet() {
    SmartId id = contact(7, "a");
    SmartId kept = tags(tags -> tags.add(id, "b", Map.of("n", 1)).id());
    SmartId collection = SmartId.parse("entityTags@contact@7");
    tx(
        em -> {
          EntityTags tags = smart(em).find(EntityTags.class, collection).orElseThrow();
          assertThat(names(tags)).containsExactly("a", "b");
          tags.set(List.of("C", " B", "", "c"));
          assertThat(names(tags)).containsExactly("b", "C");
        });
    assertThat(namesOf(id)).containsExactly("b", "C");
    assertThat(versions(kept)).hasSize(1);
    change(tags -> tags.set(id, Map.of("b", Map.of("n", 2))));
    assertThat(list(tags -> tags.of(id))).extracting(TagLink::data).containsExactly(Map.of("n", 2));
    remove(id);
    tx(em -> assertThat(smart(em).find(collection)).isEmpty());
  }

  @Test
  void theTagsOfAPageTakeOneQuery() {
    List<SmartId> page =
        LongStream.range(0, 100).mapToObj(key -> contact(key, "all", "group " + key % 7)).toList();
    Map<SmartId, List<TagLink>> found = new HashMap<>();
    assertThat(unit.log().during(() -> found.putAll(tags(tags -> tags.ofAll(page))))).hasSize(1);
    page.forEach(
        id ->
            assertThat(names(found.get(id)))
                .containsExactly("all", "group " + Long.parseLong(id.key()) % 7));
  }

  @Test
  void entitiesAreFoundByAllOrAnyPaged() {
    List<SmartId> ids =
        List.of(
            contact(1, "a"),
            contact(2, "a", "b"),
            contact(3, "b"),
            contact(4, "a", "b", "c"),
            contact(5));
    change(
        tags -> {
          assertThat(tags.taggedWith(TagFilter.allOf("A", "b", " a"), Paging.oldest(9)))
              .containsExactly(ids.get(1), ids.get(3));
          assertThat(tags.taggedWith(TagFilter.allOf("a", "unknown"), Paging.oldest(9))).isEmpty();
          assertThat(tags.taggedWith(TagFilter.anyOf("a", "b"), Paging.newest(3).next()))
              .containsExactly(ids.get(0));
          assertThat(tags.find(Contact.class, TagFilter.anyOf("a", "c"), Paging.newest(2)))
              .extracting(found -> found.id)
              .containsExactly(4L, 2L);
          assertThat(tags.find(Contact.class, TagFilter.allOf(), Paging.oldest(9))).hasSize(5);
          assertThat(names(tags.of(ids.get(3), Paging.newest(2)))).containsExactly("c", "b");
          assertThat(tags.all(Paging.newest(1))).extracting(SmartTag::name).containsExactly("c");
        });
  }

  @Test
  void hqlTakesLiteralsParametersAndLists() {
    contact(1, "a");
    contact(2, "a", "it's");
    contact(3, "it's");
    Note decoy = new Note();
    decoy.code = "not a number";
    tagged(decoy, "a");
    edit(Contact.class, SmartId.of("contact", 3), contact -> contact.note = decoy);
    assertThat(query("select c.id from Contact c where tagged_all(c, 'A', 'It''s')"))
        .isEqualTo(List.of(2L));
    assertThat(query("select c.id from Contact c where not tagged_any(c, 'a')"))
        .isEqualTo(List.of(3L));
    assertThat(query("select c.id from Contact c where tagged_any(c.note, 'a')"))
        .isEqualTo(List.of(3L));
    tx(
        em -> {
          BiFunction<String, Object, List<Long>> run =
              (function, names) ->
                  em.createQuery(
                          "select c.id from Contact c where c.id > :least and "
                              + function
                              + "(c, :names) order by 1",
                          Long.class)
                      .setParameter("least", 0L)
                      .setParameter("names", names)
                      .getResultList();
          assertThat(run.apply("tagged_any", " A")).containsExactly(1L, 2L);
          assertThat(run.apply("tagged_any", "it's")).containsExactly(2L, 3L);
          assertThat(run.apply("tagged_any", List.of("a", "IT'S"))).containsExactly(1L, 2L, 3L);
          assertThat(run.apply("tagged_all", List.of("a", "IT'S", "A"))).containsExactly(2L);
          assertThat(run.apply("tagged_all", List.of())).containsExactly(1L, 2L, 3L);
          assertThat(run.apply("tagged_any", List.of())).isEmpty();
          smart(em).tags().add(SmartId.of("contact", 3), "new");
          assertThat(run.apply("tagged_any", "new")).containsExactly(3L);
          assertThat(
                  em.createQuery("update Contact c set c.note = null where tagged_any(c, :name)")
                      .setParameter("name", "NEW")
                      .executeUpdate())
              .isOne();
          assertThat(
                  em.createQuery("delete from Contact c where tagged_any(c, 'a')").executeUpdate())
              .isEqualTo(2);
        });
    assertThat(
            failure(
                SmartIdException.class,
                em -> em.createQuery("from Contact c where tagged_any(c.id, 'a')").getResultList()))
        .hasMessageContaining("alias");
  }

  @Test
  void aCachedQueryTellsNamesApartAndSeesNewTags() {
    SmartId id = contact(1, "a");
    Function<String, Integer> count =
        name ->
            get(
                em ->
                    em.createQuery("select c.id from Contact c where tagged_any(c, '" + name + "')")
                        .setHint("org.hibernate.cacheable", true)
                        .getResultList()
                        .size());
    assertThat(Stream.of("a", "b").map(count)).containsExactly(1, 0);
    change(tags -> tags.set(id, List.of("b")));
    assertThat(Stream.of("a", "b").map(count)).containsExactly(0, 1);
  }

  @Test
  void aCriteriaQueryMatchesEveryKindOfKey() {
    Map<Class<?>, SmartId> hits = new LinkedHashMap<>();
    for (String tag : List.of("miss", "hit")) {
      Note note = new Note();
      note.code = "Zoë @" + tag;
      Seat seat = new Seat();
      seat.place =
          new Place(
              "a.b_" + tag, -3, DayOfWeek.FRIDAY, LocalDate.of(2026, 1, 2), UUID.randomUUID());
      Stream.of(note, seat, new Device(), new Relic())
          .forEach(entity -> hits.put(entity.getClass(), tagged(entity, tag)));
      hits.put(Contact.class, contact(tag.length(), tag));
      hits.put(
          Email.class,
          get(
              em ->
                  smart(em)
                      .tags()
                      .add(smart(em).attach(hits.get(Contact.class), new Email()).id, tag)
                      .entity()));
    }
    hits.forEach(
        (type, id) ->
            tx(
                em -> {
                  CriteriaBuilder builder = em.getCriteriaBuilder();
                  CriteriaQuery<Object> query = builder.createQuery();
                  Root<?> root = query.from(type);
                  query.select(root).where(TagFilter.allOf("Hit").toPredicate(builder, root));
                  assertThat(em.createQuery(query).getResultList())
                      .extracting(smart(em)::idOf)
                      .containsExactly(id);
                  assertThat(smart(em).tags().find(type, TagFilter.anyOf("hit"), Paging.oldest(5)))
                      .hasSize(1);
                }));
  }

  @Test
  void theFunctionsWorkInEveryClause() {
    contact(1, "a");
    contact(2);
    Device device = new Device();
    tagged(device, "d");
    Note note = new Note();
    note.code = "n";
    tagged(note, "n");
    tx(
        em -> {
          em.find(Contact.class, 2L).devices.add(em.find(Device.class, device.id));
          em.find(Contact.class, 2L).note = em.find(Note.class, "n");
        });
    Map<String, List<?>> expected = new LinkedHashMap<>();
    expected.put("select tagged_any(c, 'a') from Contact c order by c.id", List.of(true, false));
    expected.put("select c.id from Contact c order by tagged_any(c, 'a')", List.of(2L, 1L));
    expected.put(
        "select c.id from Contact c join c.devices d where tagged_any(d, 'd')", List.of(2L));
    expected.put("select c.id from Contact c join c.note n on tagged_any(n, 'n')", List.of(2L));
    expected.put(
        "select c.id from Contact c left join c.note n where not tagged_any(n, 'n')", List.of(1L));
    expected.put("select c.id from Contact c where not tagged_all(c.note, 'n')", List.of(1L));
    expected.put(
        "select c.id from Contact c where exists (from Device d where tagged_all(d, 'd') and tagged_any(c, 'a'))",
        List.of(1L));
    expected.put("select count(*) filter (where tagged_any(c, 'a')) from Contact c", List.of(1L));
    expected.put(
        "select case when tagged_any(c, 'a') then 1 else 0 end from Contact c order by c.id",
        List.of(1, 0));
    expected.forEach((hql, rows) -> assertThat(query(hql)).as(hql).isEqualTo(rows));
    tx(
        em -> {
          assertThat(
                  em.createNamedQuery("tagged", Long.class)
                      .setParameter("names", Set.of("A"))
                      .getResultList())
              .containsExactly(1L);
          SelectionQuery<Contact> page =
              em.unwrap(Session.class)
                  .createSelectionQuery(
                      "from Contact c where tagged_any(c, ?1) or (c.id > ?2 and not tagged_all(c, ?1)) order by c.id",
                      Contact.class)
                  .setParameterList(1, List.of("a", "b"))
                  .setParameter(2, 1L);
          assertThat(page.getResultCount()).isEqualTo(2);
          assertThat(page.setFirstResult(1).setMaxResults(5).getResultList())
              .extracting(contact -> contact.id)
              .containsExactly(2L);
        });
  }

  @Test
  void aTransactionReadsWhatItAddsEvenIfARacerWasFirst() {
    SmartId mine = contact(1, "back");
    SmartId theirs = contact(2);
    change(tags -> tags.remove(mine, "back"));
    tx(
        em -> {
          Tags tags = smart(em).tags();
          assertThat(tags.of(mine)).isEmpty(); // fixes the snapshot
          change(
              racer -> {
                racer.add(theirs, "tag");
                racer.set(mine, List.of("link", "back"));
              });
          Stream.of("tag", "link", "back").forEach(name -> tags.add(mine, name));
          assertThat(names(tags.of(mine))).containsExactly("back", "link", "tag");
          assertThat(tags.taggedWith(TagFilter.allOf("tag", "link", "back"), Paging.oldest(9)))
              .containsExactly(mine);
        });
  }

  @Test
  void anAddAfterARemoveThatARacerHasDoneAlreadyIsNotLost() {
    SmartId id = contact(1, "a");
    change(
        tags -> {
          assertThat(tags.of(id)).hasSize(1);
          change(racer -> racer.remove(id, "a"));
          tags.remove(id, "a");
          assertThat(tags.of(id)).isEmpty();
          tags.add(id, "a");
        });
    assertThat(namesOf(id)).containsExactly("a");
  }

  @Test
  void onPostgreSqlANegatedTestIsAnAntiJoin() {
    assumeTrue(database == Database.POSTGRESQL);
    List<String> statements =
        unit.log()
            .during(
                () ->
                    tx(
                        em -> {
                          CriteriaBuilder builder = em.getCriteriaBuilder();
                          CriteriaQuery<Contact> query = builder.createQuery(Contact.class);
                          query.where(
                              TagFilter.anyOf("a")
                                  .toPredicate(builder, query.from(Contact.class))
                                  .not());
                          em.createQuery(query).getResultList();
                          em.createQuery(
                                  "from Contact c where not tagged_any(c, 'a')", Contact.class)
                              .getResultList();
                        }));
    assertThat(statements)
        .hasSize(2)
        .allSatisfy(
            sql ->
                assertThat(unit.sql("explain " + sql.replace("?", "'tag@a'")).toString())
                    .contains("Anti Join"));
  }

  @Test
  void setRemovesALinkThatIsNotFlushedYet() {
    SmartId id = contact(1);
    tx(
        em -> {
          em.setFlushMode(FlushModeType.COMMIT);
          smart(em).tags().add(id, "a");
          smart(em).tags().set(id, List.of("b"));
        });
    assertThat(namesOf(id)).containsExactly("b");
  }

  @Test
  void aTrashedTagStartsAfreshOnAnEntityThatHadIt() {
    SmartId id = contact(1);
    change(tags -> tags.add(id, "a", Map.of("old", true)));
    tx(
        em -> {
          em.remove(smart(em).tags().of(id).get(0).tag());
          assertThat(smart(em).tags().set(id, List.of("A")).get(0).data()).isEmpty();
        });
    assertThat(namesOf(id)).containsExactly("A");
  }

  @Test
  void racersReviveATrashedTagWithoutAnError() {
    List<SmartId> own = LongStream.range(0, 4).mapToObj(key -> contact(key, "a")).toList();
    remove(SmartId.of("tag", "a"));
    assertThat(
            race(
                3,
                (race, thread) ->
                    change(
                        tags -> {
                          assertThat(tags.of(own.get(thread))).isEmpty();
                          race.meet();
                          tags.add(own.get(thread), "a");
                        })))
        .isEmpty();
    assertThat(with("a")).isEqualTo(own.subList(0, 3));
  }

  @Test
  void transactionsThatEachTagOneEntityAndRemoveAnotherAllCommit() {
    contact(0, "a");
    List<SmartId> ids = LongStream.range(1, 9).mapToObj(this::contact).toList();
    assertThat(
            race(
                4,
                (race, thread) ->
                    tx(
                        em -> {
                          smart(em).tags().add(ids.get(thread), "a");
                          em.remove(find(em, Contact.class, ids.get(4 + thread)));
                          race.meet();
                        })))
        .isEmpty();
    assertThat(with("a")).hasSize(5);
  }
}
