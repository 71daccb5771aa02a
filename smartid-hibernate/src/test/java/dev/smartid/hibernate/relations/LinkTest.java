package dev.smartid.hibernate.relations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.AlreadyExistsException;
import dev.smartid.InvalidSmartIdException;
import dev.smartid.ReferencedException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Resolved;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OptimisticLockException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.Test;

/** Links with data of their own, and references by id. */
class LinkTest extends DatabaseTest {
  @Entity(name = "Basket")
  @SmartEntity
  static class Basket {
    @Id @GeneratedValue Long id;
    SmartId about;
    @ElementCollection List<SmartId> mentions = new ArrayList<>();
  }

  @Entity(name = "Product")
  @SmartEntity
  static class Product {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Manual")
  @SmartEntity(whenReferenced = WhenReferenced.REFUSE)
  static class Manual {
    @Id
    @ComposedId(parent = "product")
    SmartId id;
  }

  @Entity(name = "Line")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Line {
    @Id
    @ComposedId(
        parent = "basket",
        target = {"product", "manual"})
    SmartId id;

    @ManyToOne(fetch = FetchType.LAZY)
    Basket basket;

    @ManyToOne(fetch = FetchType.LAZY)
    Product product;

    int quantity;
  }

  @Entity(name = "Gift")
  static class Gift extends Line {}

  @Entity(name = "Remark")
  @SmartEntity
  static class Remark {
    @Id
    @ComposedId(parent = ComposedId.ANY_TYPE)
    SmartId id;
  }

  @Entity(name = "Successor")
  @SmartEntity
  static class Successor {
    @Id
    @ComposedId(parent = "product", target = "product", via = "older")
    SmartId id;

    @ManyToOne Product older;
    @ManyToOne Product newer;
  }

  private static Line line(int quantity) {
    Line line = new Line();
    line.quantity = quantity;
    return line;
  }

  private SmartId product(String key) {
    Product product = new Product();
    product.id = SmartId.of("product", key);
    return save(product);
  }

  private SmartId link(SmartId source, SmartId target, Line line) {
    return get(em -> smart(em).link(source, target, line).id);
  }

  private List<SmartId> from(SmartId source) {
    return get(
        em -> smart(em).linksFrom(source, Line.class).stream().map(line -> line.id).toList());
  }

  private List<SmartId> to(SmartId target) {
    return get(em -> smart(em).linksTo(target, Line.class).stream().map(line -> line.id).toList());
  }

  @Test
  void aLinkHasItsEndsInItsIdAndDataOfItsOwn() {
    SmartId basket = save(new Basket());
    SmartId tea = product("tea");
    SmartId id = link(basket, tea, line(2));
    assertThat(id).hasToString("line@" + basket + "@product@tea");
    edit(Line.class, id, line -> line.quantity = 3);
    tx(
        em -> {
          Line line = smart(em).findLink(basket, tea, Line.class).orElseThrow();
          assertThat(List.of(smart(em).idOf(line.basket), smart(em).idOf(line.product)))
              .containsExactly(basket, tea);
          assertThat(smart(em).history().at(Line.class, id, 1).orElseThrow().quantity).isEqualTo(2);
        });
  }

  @Test
  void aPairIsLinkedOnceAndAfreshAfterItsRemoval() {
    SmartId basket = save(new Basket());
    SmartId tea = product("tea");
    SmartId id = link(basket, tea, line(2));
    assertThat(
            failure(AlreadyExistsException.class, em -> smart(em).link(basket, tea, line(5))).id())
        .isEqualTo(id);
    remove(id);
    assertThat(from(basket)).isEmpty();
    link(basket, tea, line(7));
    assertThat(query("select quantity from Line")).isEqualTo(List.of(7));
    assertThat(versions(id)).hasSize(3);
  }

  @Test
  void racersLinkAPairOnceAndTheOthersAreToldSo() {
    SmartId basket = save(new Basket());
    SmartId tea = product("tea");
    assertThat(race(8, (race, thread) -> link(basket, tea, line(thread))))
        .hasSize(7)
        .allMatch(AlreadyExistsException.class::isInstance);
    assertThat(from(basket)).hasSize(1);
  }

  @Test
  void bothDirectionsFindExactlyTheirOwnWhateverTheKeys() {
    SmartId basket = save(new Basket());
    SmartId other = save(new Basket());
    List<SmartId> targets =
        new ArrayList<>(
            Stream.of("1", "10", "a", "A", "a_", "a%", "a@b", "Zoë~").map(this::product).toList());
    targets.add(get(em -> smart(em).attach(targets.get(7), new Manual()).id));
    targets.forEach(target -> link(basket, target, line(1)));
    link(other, targets.get(0), line(1));

    assertThat(from(basket))
        .containsExactlyInAnyOrderElementsOf(
            targets.stream().map(target -> basket.link("line", target)).toList());
    targets.stream()
        .skip(1)
        .forEach(target -> assertThat(to(target)).containsExactly(basket.link("line", target)));
    assertThat(to(targets.get(0))).hasSize(2);
    assertThat(unit.log().during(() -> from(basket)))
        .singleElement()
        .asString()
        .doesNotContain("offset");
  }

  @Test
  void listsPageFromEitherEndAndKeepToASubclass() {
    SmartId basket = save(new Basket());
    List<SmartId> ids =
        Stream.of("a", "b", "c", "d")
            .map(key -> link(basket, product(key), key.compareTo("c") < 0 ? line(1) : new Gift()))
            .toList();
    tx(
        em -> {
          assertThat(smart(em).linksFrom(basket, Line.class, Paging.newest(3).next()))
              .extracting(line -> line.id)
              .containsExactly(ids.get(0));
          assertThat(smart(em).linksFrom(basket, Gift.class, Paging.oldest(1)))
              .extracting(line -> line.id)
              .containsExactly(ids.get(2));
          assertThat(smart(em).linksTo(SmartId.of("product", "a"), Gift.class, Paging.oldest(5)))
              .isEmpty();
        });
  }

  @Test
  void theIdComesFromTheToOnesToo() {
    SmartId older = product("old");
    SmartId newer = product("new");
    tx(
        em -> {
          Successor link = new Successor();
          link.older = em.getReference(Product.class, older);
          link.newer = em.getReference(Product.class, newer);
          em.persist(link);
          assertThat(link.id).isEqualTo(older.link("successor", newer));
          assertThat(smart(em).linksTo(newer, Successor.class)).containsExactly(link);
        });
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em ->
                    em.find(Successor.class, older.link("successor", newer)).newer =
                        em.find(Product.class, older)))
        .hasMessageContaining("cannot move");
    assertThat(
            failure(
                SmartIdException.class,
                em -> em.createQuery("update Successor set newer = null").executeUpdate()))
        .hasMessageContaining("newer");
  }

  @Test
  void linksGoWithTheirSourceOnEveryPathAndReturnWithIt() {
    SmartId tea = product("tea");
    SmartId milk = product("milk");
    List<Consumer<SmartId>> deletes =
        List.of(
            this::remove,
            id ->
                tx(
                    em ->
                        em.createQuery("delete from Basket where id = " + id.key())
                            .executeUpdate()),
            id ->
                unit.factory()
                    .unwrap(SessionFactory.class)
                    .inStatelessTransaction(
                        session ->
                            session.delete(session.get(Basket.class, Long.valueOf(id.key())))));
    for (Consumer<SmartId> delete : deletes) {
      SmartId basket = save(new Basket());
      SmartId kept = link(basket, tea, line(1));
      SmartId remark = get(em -> smart(em).attach(kept, new Remark()).id);
      SmartId earlier = link(basket, milk, line(1));
      remove(earlier);
      delete.accept(basket);
      assertThat(List.of(kept, remark)).allMatch(this::isTrashed);
      failure(RestoreConflictException.class, em -> smart(em).trash().restore(kept));
      restore(basket);
      assertThat(from(basket)).containsExactly(kept);
      assertThat(isTrashed(remark)).isFalse();
    }
  }

  @Test
  void aLinkThatIsNotFlushedYetGoesWithItsSource() {
    SmartId basket = save(new Basket());
    SmartId tea = product("tea");
    tx(
        em -> {
          smart(em).link(basket, tea, line(1));
          em.remove(find(em, Basket.class, basket));
        });
    assertThat(to(tea)).isEmpty();
    restore(basket);
    assertThat(to(tea)).hasSize(1);
  }

  @Test
  void aLinkStaysWhenItsTargetIsTrashedUnlessThatRefuses() {
    SmartId basket = save(new Basket());
    SmartId tea = product("tea");
    SmartId id = link(basket, tea, line(1));
    remove(tea);
    assertThat(from(basket)).containsExactly(id);

    SmartId milk = product("milk");
    SmartId manual = get(em -> smart(em).attach(milk, new Manual()).id);
    SmartId pin = link(basket, manual, line(1));
    assertThat(causeOf(ReferencedException.class, () -> remove(manual)))
        .hasMessageContaining(pin.toString());
    remove(pin);
    remove(manual);
  }

  @Test
  void bothEndsMustBeLiveAndOfADeclaredType() {
    SmartId basket = save(new Basket());
    SmartId gone = product("gone");
    remove(gone);
    assertThat(failure(TrashedException.class, em -> smart(em).link(basket, gone, line(1))).id())
        .isEqualTo(gone);
    assertThat(
            failure(
                UnknownIdException.class,
                em -> smart(em).link(basket, SmartId.of("product", "none"), line(1))))
        .hasMessageContaining("target product@none");
    assertThat(
            failure(InvalidSmartIdException.class, em -> smart(em).link(basket, basket, line(1))))
        .hasMessageContaining("product or manual");
    assertThat(failure(InvalidSmartIdException.class, em -> smart(em).attach(basket, line(1))))
        .hasMessageContaining("is a link");
    Line assigned = line(1);
    assigned.id = basket.link("line", gone);
    failure(TrashedException.class, em -> em.persist(assigned));
  }

  @Test
  void aLinkThatArrivesDuringTheRemoveOfItsSourceFailsIt() {
    SmartId basket = save(new Basket());
    SmartId tea = product("tea");
    failure(
        OptimisticLockException.class,
        em -> {
          em.remove(find(em, Basket.class, basket));
          link(basket, tea, line(1));
        });
    assertThat(isTrashed(basket)).isFalse();
  }

  @Test
  void aRowThatSqlInsertsIsFoundToo() {
    SmartId basket = save(new Basket());
    SmartId id = basket.link("line", product("tea"));
    unit.sql("insert into Line (id, quantity) values ('" + id + "', 1)");
    assertThat(to(SmartId.of("product", "tea"))).containsExactly(id);
  }

  @Test
  void aThousandMixedIdsTakeOneQueryForEachType() {
    Basket holder = new Basket();
    tx(
        em -> {
          for (int i = 0; i < 500; i++) {
            for (Object entity : List.of(new Product(), new Basket())) {
              em.persist(entity);
              holder.mentions.add(smart(em).idOf(entity));
            }
          }
        });
    SmartId trashed = holder.mentions.get(0);
    remove(trashed);
    List<SmartId> unknown =
        Stream.of("product@none", "basket@0", "basket@x", "stranger@1")
            .map(SmartId::parse)
            .toList();
    holder.mentions.addAll(unknown);
    holder.about = trashed;
    SmartId id = save(holder);
    tx(
        em -> {
          List<SmartId> ids = List.copyOf(find(em, Basket.class, id).mentions);
          Map<SmartId, Resolved> resolved = new LinkedHashMap<>();
          assertThat(unit.log().during(() -> resolved.putAll(smart(em).resolve(ids)))).hasSize(2);
          assertThat(resolved.keySet()).containsExactlyElementsOf(ids);
          resolved.forEach(
              (asked, found) -> {
                assertThat(found.status())
                    .isEqualTo(
                        unknown.contains(asked)
                            ? Resolved.Status.UNKNOWN
                            : asked.equals(trashed)
                                ? Resolved.Status.TRASHED
                                : Resolved.Status.LIVE);
                assertThat(found.entity() == null ? null : smart(em).idOf(found.entity()))
                    .isEqualTo(unknown.contains(asked) ? null : asked);
              });
          assertThat(smart(em).find(trashed)).isEmpty();
        });
  }
}
