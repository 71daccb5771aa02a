package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderBy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Children that change owners while an owner is removed end where plain Hibernate leaves them. */
class MovingChildTest extends DatabaseTest {
  @MappedSuperclass
  abstract static class Keyed {
    @Id Long id;

    @Override
    public boolean equals(Object other) {
      return other instanceof Keyed keyed && id.equals(keyed.id);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(id);
    }
  }

  @SmartEntity
  @Entity(name = "Node")
  static class Node extends Keyed {
    @ManyToOne Node parent;

    @OneToMany(mappedBy = "parent", cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderBy("id")
    List<Node> children = new ArrayList<>();

    void add(Node child) {
      children.add(child);
      child.parent = this;
    }

    void drop(Node child) {
      children.remove(child);
      child.parent = null;
    }
  }

  @SmartEntity
  @Entity(name = "Crate")
  static class Crate extends Keyed {
    @OneToMany
    @JoinTable(name = "crate_shelved")
    Set<Part> shelved = new HashSet<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "crate_id")
    List<Part> owned = new ArrayList<>();

    @OneToOne(cascade = CascadeType.ALL, orphanRemoval = true)
    Part lid;

    @ManyToMany
    @JoinTable(name = "crate_named")
    @MapKeyColumn(name = "label")
    Map<String, Part> named = new HashMap<>();

    @ElementCollection List<String> notes = new ArrayList<>();

    @OneToMany(mappedBy = "crate", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Seal> seals = new ArrayList<>();

    @OneToMany(mappedBy = "crate", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Hinge> hinges = new ArrayList<>();
  }

  @SmartEntity
  @Entity(name = "Part")
  static class Part extends Keyed {}

  @SmartEntity
  @Entity(name = "Seal")
  static class Seal {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @Column(unique = true)
    String code;

    @ManyToOne Crate crate;
  }

  @SmartEntity
  @Entity(name = "Hinge")
  static class Hinge extends Keyed {
    @ManyToOne(cascade = CascadeType.ALL)
    Crate crate;
  }

  /** Node 1 has 2 and 3, and 2 has 4. Crates 1 and 2 are empty. */
  @BeforeEach
  void plant() {
    Node root = keyed(new Node(), 1);
    root.add(keyed(new Node(), 2));
    root.add(keyed(new Node(), 3));
    root.children.get(0).add(keyed(new Node(), 4));
    save(root, keyed(new Crate(), 1), keyed(new Crate(), 2));
  }

  @Test
  void aChildLeavesAnOwnerThatIsThenRemoved() {
    tx(
        em -> {
          moveFourToThree(node(em, 1));
          Node two = node(em, 2);
          em.remove(two);
          two.parent.drop(two);
        });
    assertThat(tree()).isEqualTo(List.of("1<0", "3<1", "4<3"));
  }

  @Test
  void aChildLeavesAnOwnerThatIsOrphaned() {
    tx(
        em -> {
          moveFourToThree(node(em, 1));
          node(em, 1).drop(node(em, 2));
        });
    assertThat(tree()).isEqualTo(List.of("1<0", "3<1", "4<3"));
  }

  @Test
  void aMergeMovesAChildOutOfAnOrphan() {
    Node root = get(em -> loaded(node(em, 1)));
    moveFourToThree(root);
    root.drop(root.children.get(0));
    tx(em -> em.merge(root));
    assertThat(tree()).isEqualTo(List.of("1<0", "3<1", "4<3"));
  }

  @Test
  void childrenWithoutABackReferenceLeaveARemovedOwner() {
    tx(
        em -> {
          crate(em, 1).lid = keyed(new Part(), 1);
          crate(em, 1).owned.add(keyed(new Part(), 2));
        });
    tx(
        em -> {
          Crate from = crate(em, 1);
          Crate to = crate(em, 2);
          to.lid = from.lid;
          from.lid = null;
          to.owned.addAll(from.owned);
          from.owned.clear();
          em.remove(from);
        });
    assertThat(query("select p.id from Crate c join c.owned p where c.id = 2 and c.lid.id = 1"))
        .isEqualTo(List.of(2L));
    assertThat(query("select id from Part order by id")).isEqualTo(List.of(1L, 2L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChildCannotMoveAfterItsRemovalIsFlushed(boolean loadNewOwner) {
    assertThat(
            failure(
                TrashedException.class,
                em -> {
                  Node four = node(em, 4);
                  node(em, 2).drop(four);
                  em.flush();
                  if (loadNewOwner) {
                    Hibernate.initialize(node(em, 3).children);
                  }
                  node(em, 3).add(four);
                }))
        .hasMessageContainingAll("node@4", "Node.children");
    assertThat(tree()).isEqualTo(List.of("1<0", "2<1", "3<1", "4<2"));
  }

  @Test
  void aMergeCreatesANewChildUnderATrashedId() {
    tx(em -> node(em, 2).children.clear());
    Node two = get(em -> loaded(node(em, 2)));
    two.add(keyed(new Node(), 4));
    tx(em -> em.merge(two));
    assertThat(tree()).isEqualTo(List.of("1<0", "2<1", "3<1", "4<2"));
    assertThat(isTrashed(SmartId.parse("node@4"))).isFalse();
  }

  @Test
  void anOrphanMovesToAnOwnerThatAlsoGetsANewChild() {
    tx(em -> seal(crate(em, 1), "x"));
    tx(
        em -> {
          Seal moved = crate(em, 1).seals.remove(0);
          Crate to = crate(em, 2);
          Hibernate.initialize(to.seals);
          seal(to, "y");
          moved.crate = to;
          to.seals.add(moved);
        });
    assertThat(query("select code from Seal where crate.id = 2 order by code"))
        .isEqualTo(List.of("x", "y"));
  }

  @Test
  void twoDeletesThatCascadeToEachOtherAreBothUndone() {
    tx(
        em -> {
          Hinge hinge = keyed(new Hinge(), 1);
          hinge.crate = crate(em, 1);
          em.persist(hinge);
        });
    tx(em -> crate(em, 1).hinges.remove(0).crate = null);
    remove(SmartId.parse("crate@1"));
    restore(SmartId.parse("crate@1"));
    restore(SmartId.parse("hinge@1"));
    assertThat(query("select h.id from Crate c join c.hinges h")).isEqualTo(List.of(1L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMemberOfARemovedOwnersJoinTableFindsAnotherOwner(boolean later) {
    save(keyed(new Part(), 1));
    tx(em -> crate(em, 1).shelved.add(em.find(Part.class, 1L)));
    if (later) {
      remove(SmartId.parse("crate@1"));
    }
    tx(
        em -> {
          Part part = em.find(Part.class, 1L);
          if (!later) {
            crate(em, 1).shelved.clear();
            em.remove(crate(em, 1));
          }
          crate(em, 2).shelved.add(part);
        });
    restore(SmartId.parse("crate@1"));
    assertThat(query("select c.id from Crate c join c.shelved")).isEqualTo(List.of(2L));
  }

  @Test
  void aRemovedOwnerHandsItsCollectionOnAndStillHasItWhenRestored() {
    tx(em -> crate(em, 1).notes.add("fragile"));
    tx(
        em -> {
          Crate old = crate(em, 1);
          Hibernate.initialize(old.notes);
          Crate heir = keyed(new Crate(), 3);
          heir.notes = old.notes;
          old.notes = null;
          em.remove(old);
          em.persist(heir);
        });
    restore(SmartId.parse("crate@1"));
    assertThat(query("select c.id from Crate c join c.notes order by c.id"))
        .isEqualTo(List.of(1L, 3L));
  }

  @Test
  void aRemovedOwnerCascadesNoFurther() {
    tx(
        em -> {
          Node three = node(em, 3);
          Hibernate.initialize(three.children);
          three.parent.drop(three);
          em.flush();
          three.add(keyed(new Node(), 5));
        });
    assertThat(tree()).isEqualTo(List.of("1<0", "2<1", "4<2"));
  }

  @Test
  void aMapKeepsAnEntryThatAnotherTransactionHasAdded() {
    save(keyed(new Part(), 1), keyed(new Part(), 2));
    tx(
        em -> {
          Crate crate = crate(em, 1);
          Hibernate.initialize(crate.named);
          tx(other -> crate(other, 1).named.put("a", other.find(Part.class, 1L)));
          crate.named.put("b", em.find(Part.class, 2L));
        });
    assertThat(query("select key(n) from Crate c join c.named n order by 1"))
        .isEqualTo(List.of("a", "b"));
  }

  @Test
  void aSessionRestoresTheOrphanThatItHasRemoved() {
    tx(
        em -> {
          Node root = node(em, 1);
          Node two = node(em, 2);
          root.drop(two);
          em.flush();
          assertThat(smart(em).trash().restore(SmartId.parse("node@2"))).isSameAs(two);
          assertThat(root.children).contains(two);
        });
    assertThat(tree()).isEqualTo(List.of("1<0", "2<1", "3<1", "4<2"));
  }

  @Test
  void aLongSessionChangesWhatItOnceRemovedAndAnotherHasRestored() {
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      em.remove(crate(em, 1));
      em.getTransaction().commit();
      restore(SmartId.parse("crate@1"));
      em.getTransaction().begin();
      crate(em, 1).notes.add("back");
      em.getTransaction().commit();
    }
    assertThat(query("select n from Crate c join c.notes n")).isEqualTo(List.of("back"));
  }

  private static void moveFourToThree(Node root) {
    Node two = root.children.get(0);
    Node four = two.children.get(0);
    two.drop(four);
    root.children.get(1).add(four);
  }

  private List<?> tree() {
    return query(
        "select concat(cast(id as string), '<', cast(coalesce(parent.id, 0) as string)) from Node order by id");
  }

  private static Seal seal(Crate crate, String code) {
    Seal seal = new Seal();
    seal.code = code;
    seal.crate = crate;
    crate.seals.add(seal);
    return seal;
  }

  private static Node loaded(Node node) {
    node.children.forEach(MovingChildTest::loaded);
    return node;
  }

  private static Node node(EntityManager em, long id) {
    return em.find(Node.class, id);
  }

  private static Crate crate(EntityManager em, long id) {
    return em.find(Crate.class, id);
  }

  private static <T extends Keyed> T keyed(T entity, long id) {
    entity.id = id;
    return entity;
  }
}
