package dev.smartid.hibernate.orm;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.hibernate.Interceptor;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostDeleteEvent;
import org.hibernate.event.spi.PostDeleteEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.event.spi.PreDeleteEventListener;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** An application that starts Hibernate without JPA, and has hooks of its own. */
@OnEveryDatabase
class NativeBootstrapTest {
  private static final SmartId ID = SmartId.of("folder", 1);
  private static final SmartId SHEET = SmartId.of("sheet", 1);

  /** Mapped by its properties, whose fields have other names. */
  @Entity(name = "Folder")
  @SmartEntity
  static class Folder {
    private Long key = 1L;
    private int revision;
    private String heading = "Taxes";
    private String combination = "open sesame";
    private List<Sheet> content = new ArrayList<>();

    @Id
    Long getId() {
      return key;
    }

    void setId(Long id) {
      key = id;
    }

    @Version
    int getLockNumber() {
      return revision;
    }

    void setLockNumber(int lockNumber) {
      revision = lockNumber;
    }

    String getTitle() {
      return heading;
    }

    void setTitle(String title) {
      heading = title;
    }

    @NotVersioned
    String getSecret() {
      return combination;
    }

    void setSecret(String secret) {
      combination = secret;
    }

    @OneToMany(cascade = CascadeType.ALL)
    @JoinColumn(name = "folder_id")
    List<Sheet> getSheets() {
      return content;
    }

    void setSheets(List<Sheet> sheets) {
      content = sheets;
    }
  }

  @Entity(name = "Sheet")
  @SmartEntity
  static class Sheet {
    @Id Long id = 1L;
  }

  @Parameter Database database;
  private final List<String> heard = new ArrayList<>();
  private Scratch scratch;
  private SessionFactory factory;
  private Folder folder;

  private class Watcher implements Interceptor {
    @Override
    public boolean onPersist(
        Object entity, Object id, Object[] state, String[] names, Type[] types) {
      return note("persist", entity);
    }

    @Override
    public boolean onFlushDirty(
        Object entity, Object id, Object[] state, Object[] previous, String[] names, Type[] types) {
      int title = Arrays.asList(names).indexOf("title");
      note("dirty", entity);
      if (title < 0 || !"shout".equals(state[title])) {
        return false;
      }
      state[title] = "SHOUT";
      return true;
    }

    @Override
    public void onRemove(Object entity, Object id, Object[] state, String[] names, Type[] types) {
      note("remove", entity);
    }
  }

  private class Listener
      implements PostInsertEventListener, PostUpdateEventListener, PostDeleteEventListener {
    @Override
    public void onPostInsert(PostInsertEvent event) {
      note("inserted", event.getEntity());
    }

    @Override
    public void onPostUpdate(PostUpdateEvent event) {
      note("updated", event.getEntity());
    }

    @Override
    public void onPostDelete(PostDeleteEvent event) {
      note("deleted", event.getEntity());
    }

    @Override
    public boolean requiresPostCommitHandling(EntityPersister persister) {
      return true;
    }
  }

  /** Returns false, which to Hibernate means no change and no veto. */
  private boolean note(String event, Object entity) {
    if (entity instanceof Folder) {
      heard.add(event);
    }
    return false;
  }

  @BeforeEach
  void start() {
    scratch = database.createScratch();
    factory =
        new Configuration()
            .addAnnotatedClass(Folder.class)
            .addAnnotatedClass(Sheet.class)
            .setInterceptor(new Watcher())
            .setProperty("hibernate.connection.url", scratch.url())
            .setProperty("hibernate.connection.username", scratch.user())
            .setProperty("hibernate.connection.password", scratch.password())
            .setProperty("hibernate.cache.use_second_level_cache", "false")
            .setProperty("hibernate.hbm2ddl.auto", "create-only")
            .buildSessionFactory();
    Listener listener = new Listener();
    listeners().appendListeners(EventType.POST_INSERT, listener);
    listeners().appendListeners(EventType.POST_UPDATE, listener);
    listeners().appendListeners(EventType.POST_DELETE, listener);
    folder = new Folder();
    folder.getSheets().add(new Sheet());
    factory.inTransaction(session -> session.persist(folder));
  }

  @AfterEach
  void verifyAndStop() {
    try (Scratch dropped = scratch;
        SessionFactory closed = factory) {
      assertThat(SmartMaintenance.of(closed).verify())
          .as(dropped.url())
          .matches(VerifyReport::isClean);
    }
  }

  private EventListenerRegistry listeners() {
    return factory.unwrap(SessionFactoryImplementor.class).getEventEngine().getListenerRegistry();
  }

  private List<EntityVersion> versions(SmartId id) {
    return factory.fromTransaction(session -> SmartSession.of(session).history().versions(id));
  }

  private void retitle(String title) {
    factory.inTransaction(session -> session.find(Folder.class, 1L).setTitle(title));
  }

  @Test
  void aDetachedEntityIsTrashedWithItsCascadesUnlessItIsStale() {
    retitle("Bills");
    DatabaseTest.causeOf(
        OptimisticLockException.class,
        () -> factory.inTransaction(session -> session.remove(folder)));
    assertThat(versions(SHEET)).hasSize(1);

    Folder detached = factory.fromTransaction(session -> session.find(Folder.class, 1L));
    detached.setTitle("never saved");
    factory.inTransaction(session -> session.remove(detached));
    assertThat(versions(ID).get(2).json()).contains("Bills");
    factory.inTransaction(
        session -> {
          assertThat(session.find(Folder.class, 1L)).isNull();
          assertThat(SmartSession.of(session).trash().restore(Folder.class, ID).getSheets())
              .hasSize(1);
        });
    assertThat(versions(SHEET))
        .extracting(EntityVersion::status)
        .containsExactly(LIVE, TRASHED, LIVE);
  }

  @Test
  void propertiesAreVersionedUnderTheirOwnNames() {
    retitle("Bills");
    assertThat(versions(ID).get(0).json())
        .isEqualTo("{\"lockNumber\":0,\"sheets\":[\"sheet@1\"],\"title\":\"Taxes\"}");
    factory.inTransaction(
        session -> {
          History history = SmartSession.of(session).history();
          Folder old = history.at(Folder.class, ID, 1).orElseThrow();
          assertThat(old.getTitle()).isEqualTo("Taxes");
          assertThat(old.getSheets()).hasSize(1);
          assertThat(history.revert(Folder.class, ID, 1).getTitle()).isEqualTo("Taxes");
        });
    assertThat(versions(ID)).hasSize(3);
  }

  @Test
  void theApplicationsInterceptorAndListenersAreStillCalled() {
    listeners()
        .appendListeners(
            EventType.PRE_DELETE,
            (PreDeleteEventListener) event -> note("deleting", event.getEntity()));
    listeners()
        .appendListeners(
            EventType.POST_COMMIT_DELETE,
            new Listener() {
              @Override
              public void onPostDelete(PostDeleteEvent event) {
                note("committed", event.getEntity());
              }
            });
    retitle("shout");
    factory.inTransaction(session -> session.remove(session.find(Folder.class, 1L)));
    assertThat(heard)
        .containsExactly(
            "persist",
            "inserted",
            "dirty",
            "updated",
            "remove",
            "deleting",
            "deleted",
            "committed");
    assertThat(versions(ID).get(1).json()).contains("SHOUT");
  }

  @Test
  void aListenersVetoKeepsAnEntityOutOfTheTrash() {
    listeners().appendListeners(EventType.PRE_DELETE, (PreDeleteEventListener) event -> true);
    factory.inTransaction(session -> session.remove(session.find(Sheet.class, 1L)));
    assertThat(versions(SHEET)).extracting(EntityVersion::status).containsExactly(LIVE);
  }
}
