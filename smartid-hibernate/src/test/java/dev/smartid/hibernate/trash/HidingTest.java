package dev.smartid.hibernate.trash;

import static dev.smartid.hibernate.fixtures.Shop.customer;
import static dev.smartid.hibernate.fixtures.Shop.invoice;
import static dev.smartid.hibernate.fixtures.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.fixtures.Shop;
import dev.smartid.hibernate.fixtures.Shop.Customer;
import dev.smartid.hibernate.fixtures.Shop.Invoice;
import dev.smartid.hibernate.fixtures.Shop.Line;
import dev.smartid.hibernate.fixtures.Shop.Order;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityGraph;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.persistence.criteria.CriteriaQuery;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where a trashed entity is gone, and where it still shows. */
class HidingTest extends DatabaseTest {
  private Customer ann;
  private Customer bob;
  private Invoice invoice;

  @Override
  protected List<Class<?>> entities() {
    return Shop.ENTITIES;
  }

  @BeforeEach
  void trashAnn() {
    ann = customer("Ann");
    bob = customer("Bob");
    invoice = invoice(ann, 10);
    remove(save(ann, bob, invoice, invoice(bob, 5)));
  }

  @Test
  void everyLoaderByKeyTreatsItAsAbsent() {
    tx(this::assertAnnIsAbsent);
  }

  @Test
  void itStaysAbsentOnceAReferenceHasLoadedIt() {
    tx(
        em -> {
          assertThat(em.find(Invoice.class, invoice.id).customer.getName()).isEqualTo("Ann");
          assertAnnIsAbsent(em);
        });
    tx(
        em -> {
          assertThat(em.getReference(Customer.class, ann.id).getId()).isEqualTo(ann.id);
          assertAnnIsAbsent(em);
        });
  }

  @Test
  void aReadOnlySessionHidesItToo() {
    tx(
        em -> {
          em.unwrap(Session.class).setDefaultReadOnly(true);
          assertThat(em.find(Invoice.class, invoice.id).payer.getName()).isEqualTo("Ann");
          assertAnnIsAbsent(em);
        });
  }

  private void assertAnnIsAbsent(EntityManager em) {
    Session session = em.unwrap(Session.class);
    Customer live = em.find(Customer.class, bob.id);
    assertThat(em.find(Customer.class, ann.id)).isNull();
    assertThat(em.find(Customer.class, ann.id, LockModeType.PESSIMISTIC_WRITE)).isNull();
    assertThat(smart(em).find(SmartId.of("customer", ann.id))).isEmpty();
    assertThat(session.bySimpleNaturalId(Customer.class).load("ann")).isNull();
    assertThat(session.byNaturalId(Customer.class).using("login", "ann").loadOptional()).isEmpty();
    assertThat(session.byMultipleIds(Customer.class).multiLoad(ann.id, bob.id))
        .containsExactly(null, live);
    assertThat(
            session
                .byMultipleIds(Customer.class)
                .enableOrderedReturn(false)
                .multiLoad(ann.id, bob.id))
        .containsExactly(live);
    assertThat(
            session
                .byMultipleNaturalId(Customer.class)
                .enableOrderedReturn(false)
                .multiLoad("ann", "bob"))
        .containsExactly(live);
  }

  @Test
  void itIsGoneBeforeTheFlush() {
    tx(
        em -> {
          em.remove(em.find(Customer.class, bob.id));
          assertThat(em.find(Customer.class, bob.id)).isNull();
          assertThat(smart(em).trash().contains(smart(em).idOf(bob))).isTrue();
          assertThat(em.createQuery("from Customer", Customer.class).getResultList()).isEmpty();
        });
  }

  @Test
  void findingALiveEntityTakesOneStatement() {
    assertThat(unit.log().during(() -> tx(em -> em.find(Customer.class, bob.id)))).hasSize(1);
  }

  @Test
  void queryRootsEntityJoinsAndSubqueriesLeaveItOut() {
    assertThat(query("select c.name from Customer c")).isEqualTo(List.of("Bob"));
    assertThat(query("select count(*) from Customer")).isEqualTo(List.of(1L));
    assertThat(query("select i.total from Invoice i join Customer c on c = i.customer"))
        .isEqualTo(List.of(5));
    assertThat(
            query(
                "select c.name from Invoice i left join Customer c on c = i.customer order by i.total"))
        .isEqualTo(Arrays.asList("Bob", null));
    assertThat(
            query(
                "select i.total from Invoice i where i.customer.id in (select c.id from Customer c)"))
        .isEqualTo(List.of(5));
    assertThat(query("select x.n from (select c.name n from Customer c) x"))
        .isEqualTo(List.of("Bob"));
    tx(
        em -> {
          CriteriaQuery<Customer> all = em.getCriteriaBuilder().createQuery(Customer.class);
          assertThat(em.createQuery(all.select(all.from(Customer.class))).getResultList())
              .extracting(Customer::getName)
              .containsExactly("Bob");
        });
  }

  @Test
  void aReferenceLoadsHoweverItIsFetched() {
    tx(em -> assertThat(em.find(Invoice.class, invoice.id).payer.getName()).isEqualTo("Ann"));
    tx(
        em -> {
          Invoice fetched =
              em.createQuery(
                      "from Invoice i join fetch i.customer where i.total = 10", Invoice.class)
                  .getSingleResult();
          assertThat(fetched.customer.name).isEqualTo("Ann");
        });
    tx(
        em -> {
          EntityGraph<Invoice> graph = em.createEntityGraph(Invoice.class);
          graph.addAttributeNodes("customer");
          assertThat(
                  em.find(
                          Invoice.class,
                          invoice.id,
                          Map.of("jakarta.persistence.fetchgraph", graph))
                      .customer
                      .name)
              .isEqualTo("Ann");
        });
    edit(Invoice.class, idOf(invoice), changed -> changed.payer = null);
    tx(
        em -> {
          Customer lazy = em.find(Invoice.class, invoice.id).customer;
          assertThat(Hibernate.isInitialized(lazy)).isFalse();
          assertThat(lazy.getName()).isEqualTo("Ann");
        });
  }

  /** Listing every column would fail on PostgreSQL for a type without equality, such as json. */
  @Test
  void groupingByAnEntityListsOnlyItsId() {
    assertThat(unit.log().during(() -> query("select c, count(*) from Customer c group by c")))
        .singleElement()
        .asString()
        .matches("(?s).* group by [^,]+");
  }

  @Test
  void itsInvoicesStillCountInQueryPaths() {
    assertThat(query("select i.customer.name from Invoice i order by i.customer.name"))
        .isEqualTo(List.of("Ann", "Bob"));
    assertThat(
            query(
                "select sum(i.total) from Invoice i group by i.customer.name order by i.customer.name"))
        .isEqualTo(List.of(10L, 5L));
    assertThat(query("select i.total from Invoice i join i.customer c where c.name = 'Ann'"))
        .isEqualTo(List.of(10));
  }

  @Test
  void editingTheOwnerKeepsTheReference() {
    edit(Invoice.class, idOf(invoice), changed -> changed.total = 11);
    assertThat(query("select i.payer.name from Invoice i where i.total = 11"))
        .isEqualTo(List.of("Ann"));
    assertThat(versions(ann)).hasSize(2);
  }

  @Test
  void anOrderWhoseLinesAreAllTrashedLoadsWithNone() {
    Order empty = order("a", "b");
    SmartId id = save(empty, order("c"));
    empty.lines.forEach(line -> remove(line.id));

    tx(em -> assertThat(em.find(Order.class, id).lines).isEmpty());
    tx(
        em ->
            assertThat(
                    em.createQuery("from PurchaseOrder o left join fetch o.lines", Order.class)
                        .getResultList())
                .extracting(Order::products)
                .containsExactlyInAnyOrder(List.of(), List.of("c")));
    tx(
        em -> {
          Order order = em.find(Order.class, id);
          em.refresh(order);
          assertThat(order.lines).isEmpty();
        });
    for (boolean subselect : List.of(false, true)) {
      List<String> trips =
          unit.log()
              .during(
                  () ->
                      tx(
                          em -> {
                            em.unwrap(Session.class).setFetchBatchSize(subselect ? 1 : 10);
                            em.unwrap(Session.class).setSubselectFetchingEnabled(subselect);
                            assertThat(
                                    em.createQuery("from PurchaseOrder", Order.class)
                                        .getResultList())
                                .extracting(Order::products)
                                .containsExactlyInAnyOrder(List.of(), List.of("c"));
                          }));
      assertThat(trips).hasSize(2);
    }
    assertThat(query("select size(o.lines) from PurchaseOrder o order by 1"))
        .isEqualTo(List.of(0, 1));
    assertThat(query("select o.id from PurchaseOrder o where o.lines is empty"))
        .isEqualTo(List.of(id));
    assertThat(query("select l.product from PurchaseOrder o join o.lines l"))
        .isEqualTo(List.of("c"));
    tx(
        em -> {
          List<Line> lazy = em.find(Order.class, id).lines;
          assertThat(Hibernate.size(lazy)).isZero();
          assertThat(Hibernate.contains(lazy, em.getReference(Line.class, empty.lines.get(0).id)))
              .isFalse();
          assertThat(Hibernate.isInitialized(lazy)).isFalse();
        });
  }

  @Test
  void aStatelessSessionHidesItAndFollowsReferences() {
    try (StatelessSession session =
        unit.factory().unwrap(SessionFactory.class).openStatelessSession()) {
      assertThat(session.get(Customer.class, ann.id)).isNull();
      assertThat(session.get(Customer.class, bob.id).name).isEqualTo("Bob");
      assertThat(session.createQuery("select name from Customer", String.class).getResultList())
          .containsExactly("Bob");
      assertThat(
              session
                  .createQuery("from Invoice where total = 10", Invoice.class)
                  .getSingleResult()
                  .payer
                  .getName())
          .isEqualTo("Ann");
    }
  }

  @Test
  void nativeQueriesSeeItAndNeedNoHiddenColumn() {
    for (String columns : List.of("*", "id, login, name, password, street, city, lockNumber")) {
      tx(
          em -> {
            assertThat(
                    em.unwrap(Session.class)
                        .createNativeQuery(
                            "select " + columns + " from Customer order by name", Customer.class)
                        .getResultList())
                .extracting(Customer::getName)
                .containsExactly("Ann", "Bob");
            em.flush();
            assertThat(em.find(Customer.class, ann.id)).isNull();
            assertThat(em.find(Customer.class, bob.id)).isNotNull();
          });
    }
    assertThat(query("select lockNumber from Customer"))
        .as("loading is no change")
        .isEqualTo(List.of(0));
  }

  @Test
  void includeShowsItOnlyInside() {
    Order order = order("a", "b");
    SmartId id = save(order);
    remove(order.lines.get(0).id);

    tx(
        em -> {
          Supplier<Long> customers =
              () -> em.createQuery("select count(*) from Customer", Long.class).getSingleResult();
          Trash trash = smart(em).trash();
          assertThat(customers.get()).isEqualTo(1);
          assertThat(trash.include(() -> trash.include(customers) + customers.get())).isEqualTo(4);
          assertThat(trash.include(() -> em.find(Customer.class, ann.id)).getName())
              .isEqualTo("Ann");
          assertThat(trash.include(() -> em.find(Order.class, id).products()))
              .containsExactly("a", "b");
          assertThatThrownBy(() -> trash.include(() -> Optional.empty().orElseThrow()))
              .isInstanceOf(NoSuchElementException.class);

          assertThat(customers.get()).isEqualTo(1);
          assertThat(em.find(Customer.class, ann.id)).isNull();
          assertThat(em.find(Line.class, order.lines.get(0).id)).isNull();
          assertThat(em.find(Order.class, id).products()).containsExactly("b");
        });
    tx(em -> assertThat(em.find(Order.class, id).products()).containsExactly("b"));
    assertThat(versions(id)).hasSize(1);
  }

  @Test
  void theHiddenColumnsAreNotInTheMetamodel() {
    assertThat(unit.factory().getMetamodel().entity(Line.class).getAttributes())
        .extracting(jakarta.persistence.metamodel.Attribute::getName)
        .containsExactlyInAnyOrder("id", "product", "order");
    assertThat(unit.factory().getMetamodel().getEntities()).hasSameSizeAs(Shop.ENTITIES);
  }
}
