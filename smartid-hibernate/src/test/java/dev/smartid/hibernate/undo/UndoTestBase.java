package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Runs transactions, and names them for an undo. */
abstract class UndoTestBase extends DatabaseTest {
  private final AtomicInteger transactions = new AtomicInteger();

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  /** Runs a transaction, and returns the query for its versions alone. */
  VersionQuery by(String actor, Consumer<EntityManager> work) {
    String reason = "#" + transactions.incrementAndGet() + "#";
    tx(
        em -> {
          smart(em).actor(actor);
          smart(em).reason(reason);
          work.accept(em);
        });
    VersionQuery own = VersionQuery.all().byActor(actor).withReason(reason);
    return get(em -> smart(em).history().find(own, Paging.newest(1))).stream()
        .map(version -> VersionQuery.all().inChange(version.change()))
        .findAny()
        .orElse(own);
  }

  VersionQuery job(Consumer<EntityManager> work) {
    return by("job", work);
  }

  VersionQuery ann(Consumer<EntityManager> work) {
    return by("ann", work);
  }

  /** Runs native SQL as the actor "dba". */
  VersionQuery sql(String... statements) {
    return by(
        "dba", em -> List.of(statements).forEach(sql -> em.createNativeQuery(sql).executeUpdate()));
  }

  UndoReport undo(VersionQuery query) {
    return undo(query, OnConflict.FAIL);
  }

  /** Undoes, and checks that the preview has said the same. */
  UndoReport undo(VersionQuery query, OnConflict onConflict) {
    UndoReport preview = preview(query, onConflict);
    UndoReport report = get(em -> smart(em).history().undo(query, onConflict));
    assertThat(report).isEqualTo(preview);
    return report;
  }

  /** Undoes, and returns the query for the undo's own versions. */
  VersionQuery undoing(VersionQuery query) {
    return by("admin", em -> smart(em).history().undo(query));
  }

  /** Previews without a transaction, and checks that nothing but selects have run. */
  UndoReport preview(VersionQuery query, OnConflict onConflict) {
    List<UndoReport> report = new ArrayList<>();
    try (EntityManager em = unit.factory().createEntityManager()) {
      assertThat(
              unit.log()
                  .during(() -> report.add(smart(em).history().previewUndo(query, onConflict))))
          .noneMatch(
              sql -> sql.matches("(?s)(insert|update|delete|merge).*|.*for (no key )?update.*"));
    }
    return report.get(0);
  }

  /** The conflicts of a refused undo, which changes nothing and lets its transaction commit. */
  List<UndoConflict> conflictsOf(VersionQuery query, OnConflict onConflict) {
    long versions = unit.count("smartid_history");
    List<UndoConflict> conflicts =
        get(
            em ->
                causeOf(
                        UndoConflictException.class,
                        () -> smart(em).history().undo(query, onConflict))
                    .conflicts());
    assertThat(unit.count("smartid_history")).isEqualTo(versions);
    assertThat(preview(query, onConflict).conflicts()).isEqualTo(conflicts);
    return conflicts;
  }

  UndoConflict conflictOf(VersionQuery query, UndoConflict.Kind kind) {
    List<UndoConflict> conflicts = conflictsOf(query, OnConflict.FAIL);
    assertThat(conflicts).extracting(UndoConflict::kind).containsExactly(kind);
    return conflicts.get(0);
  }

  List<Object> values(String hql) {
    return new ArrayList<>(query(hql));
  }

  static SmartId id(String text) {
    return SmartId.parse(text);
  }
}
