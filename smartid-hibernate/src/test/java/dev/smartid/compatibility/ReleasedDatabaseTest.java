package dev.smartid.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.compatibility.Hierarchies.Truck;
import dev.smartid.compatibility.Keys.ByIdentity;
import dev.smartid.compatibility.Keys.BySequence;
import dev.smartid.compatibility.Relations.Album;
import dev.smartid.compatibility.Relations.Customer;
import dev.smartid.compatibility.Relations.Favourite;
import dev.smartid.compatibility.Relations.Invoice;
import dev.smartid.compatibility.Relations.Note;
import dev.smartid.compatibility.Relations.Track;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Release;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Today's code on the databases that each release wrote. Every test loads its own copy, so that its
 * writes are the first since the release.
 */
@OnEveryDatabase
class ReleasedDatabaseTest {
  @Parameter Database database;
  private Scratch scratch;
  private Connection loader;
  private Application app;

  @Target(ElementType.METHOD)
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @MethodSource("dev.smartid.testing.Release#pinned")
  @interface OnEveryRelease {}

  @AfterEach
  @SuppressWarnings("try") // two of the resources are only closed
  void verifyAndDrop() throws SQLException {
    try (Scratch dropped = scratch;
        Connection closed = loader;
        Application opened = app) {
      if (opened != null) {
        assertThat(opened.maintenance().verify()).matches(VerifyReport::isClean);
      }
    }
  }

  @OnEveryRelease
  void theAnswersAreThoseOfTheRelease(Release release) throws Exception {
    openShop(release);
    assertSameAnswers(release);
    assertThat(app.maintenance().verify().withoutHistory()).isOne();
    assertThat(app.maintenance().baseline().recorded()).isOne();
  }

  @OnEveryRelease
  void anEditAddsOneVersionWithOnlyThatChange(Release release) throws Exception {
    openShop(release);
    editEveryEntity();
  }

  @OnEveryRelease
  void aBulkUpdateAddsOneVersionWithOnlyThatChange(Release release) throws Exception {
    openShop(release);
    List<SmartId> live = editable();
    assertAddsOneVersionTo(
        live,
        List.of("label"),
        em ->
            SmartUnit.of(app.unit.factory()).types().values().stream()
                .filter(Labelled.class::isAssignableFrom)
                .map(type -> "update " + type.getSimpleName() + " set label = 'today'")
                .map(
                    update ->
                        update.replaceFirst(
                            "Track .*", "$0 where id <> " + Shop.WITHOUT_HISTORY.key()))
                .forEach(update -> em.createQuery(update).executeUpdate()));
  }

  @OnEveryRelease
  void deletesAndRestoresKeepEveryState(Release release) throws Exception {
    openShop(release);
    assertAddsOneVersionTo(
        List.of(SmartId.of("track", 25), SmartId.of("track", 31)),
        List.of(),
        em -> em.createQuery("delete from Track where id in (25, 31)").executeUpdate());
    for (SmartId id : editable()) {
      Map<SmartId, List<EntityVersion>> before = app.versions();
      app.unit.run(em -> em.remove(smart(em).find(id).orElseThrow()));
      List<SmartId> taken = new ArrayList<>(versionsSince(before).keySet());
      assertThat(taken).contains(id);
      assertOneVersionSince(before, taken, List.of());
      assertAddsOneVersionTo(taken, List.of(), em -> smart(em).trash().restore(id));
    }
  }

  @OnEveryRelease
  void aRestoreBringsBackWhatTheReleaseDeleted(Release release) throws Exception {
    openShop(release);
    restoreEverything();
    app.unit.run(
        em -> {
          assertThat(em.find(Album.class, 1L).tracks)
              .extracting(track -> track.id)
              .containsExactly(1L, 2L, 3L);
          assertThat(em.find(Invoice.class, 2L).invoiceLines).hasSize(2);
          assertThat(smart(em).linksFrom(Shop.TRASHED, Favourite.class)).hasSize(1);
          assertThat(smart(em).tags().of(Shop.MAIN)).hasSize(5);
        });
  }

  @OnEveryRelease
  void aRevertBringsBackTheFirstVersion(Release release) throws Exception {
    openShop(release);
    restoreEverything(); // as a revert leaves trashed members out of a collection
    revertEveryEntity();
  }

  @OnEveryRelease
  void collectionsAndNewEntitiesGetTheirVersions(Release release) throws Exception {
    openShop(release);
    assertAddsOneVersionTo(
        List.of(SmartId.of("album", 1)),
        List.of("credits", "fans", "ratings", "titles"),
        em -> {
          Album album = em.find(Album.class, 1L);
          album.credits.add("c");
          album.fans.add(em.find(Customer.class, Shop.IMPORTED));
          album.ratings.remove(9);
          album.titles.put("fr", "Salut");
        });

    assertAddsOneVersionTo(
        List.of(SmartId.of("invoice", 1)),
        List.of("customer"),
        em -> em.find(Invoice.class, 1L).customer = null);

    Map<SmartId, List<EntityVersion>> before = app.versions();
    Customer successor = Customer.of(Shop.TRASHED); // takes the unique values of the trashed one
    successor.id = SmartId.of("customer", "successor");
    app.save(
        new BySequence(),
        new ByIdentity(),
        successor,
        Truck.of("B-2"),
        Note.of(2),
        Customer.of(Shop.ERASED));
    app.unit.run(
        em -> {
          smart(em).persistOnce(Retries.payment(em, "today")); // with a fee
          smart(em).link(Shop.MAIN, successor.id, new Favourite());
          smart(em).tags().add(successor.id, "KEY ACCOUNT");
        });
    assertThat(versionsSince(before).values())
        .hasSize(10)
        .allSatisfy(
            versions ->
                assertThat(versions)
                    .singleElement()
                    .extracting(EntityVersion::number, EntityVersion::kind)
                    .containsExactly(1L, EntityVersion.Kind.CREATED));

    app.unit.run(em -> smart(em).require(Track.class, Shop.WITHOUT_HISTORY).relabel("today"));
    assertThat(app.versions().get(Shop.WITHOUT_HISTORY))
        .extracting(EntityVersion::kind)
        .containsExactly(EntityVersion.Kind.BASELINE, EntityVersion.Kind.CHANGED);
  }

  @OnEveryRelease
  void eachTenantGoesOnWithItsOwnData(Release release) throws Exception {
    load(release, Tenants.NAME);
    Tenants tenants = new Tenants(scratch, "none");
    start(tenants);
    assertSameAnswers(release);
    for (String tenant : Tenants.TENANTS) {
      tenants.switchTo(tenant);
      restoreEverything();
      editEveryEntity();
    }
  }

  @OnEveryRelease
  void jsonEmbeddablesAndArraysReadAndChange(Release release) throws Exception {
    assumeTrue(
        database == Database.POSTGRESQL
            || !org.hibernate.Version.getVersionString().startsWith("6."),
        "Hibernate 6.6 maps these columns differently");
    load(release, JsonColumns.NAME);
    start(new JsonColumns(scratch, "none"));
    assertSameAnswers(release);
    restoreEverything();
    editEveryEntity();
    revertEveryEntity();
  }

  private void openShop(Release release) throws Exception {
    load(release, Shop.NAME);
    start(new Shop(scratch, "none"));
  }

  private void load(Release release, String name) throws Exception {
    scratch = database.createScratch();
    loader = release.load(name, database, scratch);
  }

  private void start(Application application) {
    app = application;
    app.clock.advance(Duration.ofDays(60)); // past all that the release wrote
    app.maintenance().missingDdl().forEach(app.unit::sql);
    app.maintenance().upgrade();
  }

  /** Names only the lines that differ. */
  private void assertSameAnswers(Release release) throws IOException {
    assertThat(app.maintenance().missingDdl()).isEmpty();
    List<String> released = release.answers(app.name(), database);
    List<String> today = app.answers();
    assertThat(
            Stream.concat(
                released.stream()
                    .filter(line -> !today.contains(line))
                    .map(line -> "\nreleased: " + line),
                today.stream()
                    .filter(line -> !released.contains(line))
                    .map(line -> "\ntoday:    " + line)))
        .isEmpty();
    assertThat(today).isEqualTo(released);
  }

  private void editEveryEntity() {
    List<SmartId> live = editable();
    String label = UUID.randomUUID().toString();
    assertAddsOneVersionTo(
        live,
        List.of("label"),
        em -> live.forEach(id -> smart(em).require(Labelled.class, id).relabel(label)));
  }

  private void revertEveryEntity() {
    Map<SmartId, List<EntityVersion>> before = app.versions();
    for (SmartId id : editable()) {
      long first = before.get(id).get(0).number();
      long last = last(before.get(id)).number();
      List<String> changed = changedFields(id, last, first);
      assertAddsOneVersionTo(
          changed.isEmpty() ? List.of() : List.of(id),
          changed,
          em -> smart(em).history().revert(Object.class, id, first));
      assertThat(changedFields(id, first, changed.isEmpty() ? last : last + 1))
          .as("%s", id)
          .isEmpty();
    }
  }

  /** Undoes the latest delete first, so that each owner is back before what it had lost earlier. */
  private void restoreEverything() {
    List<TrashEntry<Object>> deletes =
        app.unit.call(em -> smart(em).trash().deletes(Paging.newest(100)));
    assertThat(deletes).isNotEmpty();
    for (TrashEntry<Object> delete : deletes) {
      assertAddsOneVersionTo(
          Stream.concat(Stream.of(delete.id()), delete.wentWith().stream()).toList(),
          List.of(),
          em -> smart(em).trash().restore(delete.id()));
    }
    assertThat(app.versions().values())
        .allMatch(versions -> last(versions).status() == EntityVersion.Status.LIVE);
  }

  /** Returns the live entities that have a version and a label. */
  private List<SmartId> editable() {
    List<SmartId> ids =
        app.versions().values().stream()
            .map(ReleasedDatabaseTest::last)
            .filter(version -> version.status() == EntityVersion.Status.LIVE)
            .map(EntityVersion::id)
            .filter(id -> !id.type().startsWith("tag"))
            .toList();
    assertThat(ids).isNotEmpty();
    return ids;
  }

  private void assertAddsOneVersionTo(
      List<SmartId> ids, List<String> fields, Consumer<EntityManager> work) {
    Map<SmartId, List<EntityVersion>> before = app.versions();
    app.unit.run(work);
    assertOneVersionSince(before, ids, fields);
  }

  /** These entities, and no others, have their next version, which differs in just these fields. */
  private void assertOneVersionSince(
      Map<SmartId, List<EntityVersion>> before, List<SmartId> ids, List<String> fields) {
    Map<SmartId, List<EntityVersion>> added = versionsSince(before);
    assertThat(added.keySet()).containsExactlyInAnyOrderElementsOf(ids);
    added.forEach(
        (id, versions) -> {
          long last = last(before.get(id)).number();
          assertThat(versions)
              .as("new versions of %s", id)
              .singleElement()
              .extracting(EntityVersion::number, EntityVersion::kind)
              .containsExactly(last + 1, EntityVersion.Kind.CHANGED);
          assertThat(changedFields(id, last, last + 1))
              .as("%s", id)
              .containsExactlyInAnyOrderElementsOf(fields);
        });
  }

  /** Also checks that the earlier versions are as they were. */
  private Map<SmartId, List<EntityVersion>> versionsSince(
      Map<SmartId, List<EntityVersion>> before) {
    Map<SmartId, List<EntityVersion>> added = app.versions();
    before.forEach(
        (id, earlier) -> {
          List<EntityVersion> all = added.get(id);
          assertThat(all.subList(0, earlier.size())).isEqualTo(earlier);
          added.put(id, all.subList(earlier.size(), all.size()));
        });
    added.values().removeIf(List::isEmpty);
    return added;
  }

  private List<String> changedFields(SmartId id, long from, long to) {
    return app.unit.call(em -> smart(em).history().diff(id, from, to)).stream()
        .map(Change::path)
        .toList();
  }

  private static EntityVersion last(List<EntityVersion> versions) {
    return versions.get(versions.size() - 1);
  }

  private static SmartSession smart(EntityManager em) {
    return SmartSession.of(em);
  }
}
