package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PostRemove;
import jakarta.persistence.PreRemove;
import jakarta.persistence.PreUpdate;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.AssertFalse;
import jakarta.validation.constraints.NotNull;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Callbacks and Bean Validation behave as they do on a real delete, which a plain twin shows. */
class CallbackTest extends DatabaseTest {
  private static final List<String> CALLS = new ArrayList<>();

  interface OnRemove {}

  @MappedSuperclass
  abstract static class Observed {
    @Id @GeneratedValue Long id;
    @NotNull String name;

    @AssertFalse(groups = OnRemove.class)
    boolean pinned;

    @PreRemove
    void preRemove() {
      if ("vetoed".equals(name)) {
        throw new IllegalStateException("vetoed");
      }
      CALLS.add("pre " + name);
    }

    @PostRemove
    void postRemove() {
      CALLS.add("post " + name);
    }

    @PreUpdate
    void preUpdate() {
      CALLS.add("update " + name);
    }

    abstract void adopt(Observed child);
  }

  @Entity(name = "SmartNode")
  @SmartEntity
  static class SmartNode extends Observed {
    @OneToMany(cascade = CascadeType.ALL)
    List<SmartNode> children = new ArrayList<>();

    @Override
    void adopt(Observed child) {
      children.add((SmartNode) child);
    }
  }

  @Entity(name = "PlainNode")
  static class PlainNode extends Observed {
    @OneToMany(cascade = CascadeType.ALL)
    List<PlainNode> children = new ArrayList<>();

    @Override
    void adopt(Observed child) {
      children.add((PlainNode) child);
    }
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("jakarta.persistence.validation.group.pre-remove", OnRemove.class.getName());
  }

  private Observed tree(Supplier<Observed> nodes, String name, boolean pinned) {
    Observed parent = nodes.get();
    parent.name = name;
    parent.pinned = pinned;
    Observed child = nodes.get();
    child.name = "child";
    parent.adopt(child);
    tx(em -> em.persist(parent));
    return parent;
  }

  private List<String> callsOfRemoving(Observed node) {
    CALLS.clear();
    tx(
        em -> {
          Observed managed = em.find(node.getClass(), node.id);
          managed.name = null; // invalid, but never written
          em.remove(managed);
          CALLS.add("flush");
        });
    return List.copyOf(CALLS);
  }

  @Test
  void theSameCallbacksRunInTheSameOrder() {
    Observed smart = tree(SmartNode::new, "parent", false);
    assertThat(callsOfRemoving(smart))
        .containsExactly("pre null", "pre child", "flush", "post child", "post null")
        .isEqualTo(callsOfRemoving(tree(PlainNode::new, "parent", false)));
    assertThat(versions(smart).get(1).json()).contains("\"name\":\"parent\"");
  }

  @Test
  void aCallbackOrAConstraintCanStopTheDelete() {
    for (Supplier<Observed> nodes : List.<Supplier<Observed>>of(SmartNode::new, PlainNode::new)) {
      Observed vetoed = tree(nodes, "vetoed", false);
      Observed pinned = tree(nodes, "pinned", true);
      failure(IllegalStateException.class, em -> em.remove(em.find(vetoed.getClass(), vetoed.id)));
      failure(
          ConstraintViolationException.class,
          em -> em.remove(em.find(pinned.getClass(), pinned.id)));
    }
    assertThat(query("from SmartNode")).hasSize(4);
  }
}
