package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.LoadEventListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;

/** How often a call asks the session for the same entity. */
class RepeatedWorkTest extends DatabaseTest {
  @Entity(name = "Person")
  @SmartEntity
  static class Person {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Friend")
  @SmartEntity
  static class Friend {
    @Id
    @ComposedId(parent = "person", target = "person")
    SmartId id;
  }

  private final List<Object> ids = new ArrayList<>();

  @BeforeParameterizedClassInvocation
  void listen() {
    LoadEventListener listener = (event, type) -> ids.add(event.getEntityId());
    unit.factory()
        .unwrap(SessionFactoryImplementor.class)
        .getServiceRegistry()
        .requireService(EventListenerRegistry.class)
        .appendListeners(EventType.LOAD, listener);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true);
  }

  @Test
  void linkLooksEachEndUpOnce() {
    SmartId ann = save(new Person());
    SmartId bob = save(new Person());

    assertThat(lookUps(em -> smart(em).link(ann, bob, new Friend()))).containsOnlyOnce(ann, bob);
    tx(em -> assertThat(smart(em).findLink(ann, bob, Friend.class)).isPresent());
  }

  @Test
  void setLooksUpOnceEachTagThatStays() {
    SmartId ann = save(new Person());
    tx(em -> smart(em).tags().set(ann, List.of("red", "green", "blue")));

    assertThat(lookUps(em -> smart(em).tags().set(ann, List.of("red", "blue"))))
        .containsOnlyOnce(ann, SmartId.of("tag", "red"), SmartId.of("tag", "blue"));
    tx(em -> assertThat(smart(em).tags().of(ann)).hasSize(2));
  }

  /** The ids that some work asks Hibernate for, whether or not that takes a statement. */
  private List<Object> lookUps(Consumer<EntityManager> work) {
    ids.clear();
    return get(
        em -> {
          work.accept(em);
          return List.copyOf(ids);
        });
  }
}
