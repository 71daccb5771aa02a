package dev.smartid.hibernate.internal.history.store;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Versions that a transaction has moved to negative numbers, with their parts, so that it can write
 * their entities' histories anew while it still reads them. It deletes them before its commit.
 */
public final class VersionsSetAside {
  private static final long SHIFT = -(1L << 48);
  private static final String OF_ENTITY = " where entity_id = ? and tenant = ?";

  private final SharedSessionContractImplementor session;
  private final String versions;
  private final String parts;
  private final Set<HistoryMaintenance.Span> spans = new LinkedHashSet<>();

  public VersionsSetAside(HistoryServices history, SharedSessionContractImplementor session) {
    this.session = session;
    this.versions = history.tableName();
    this.parts = history.model().tables().ownName(PartsTable.NAME);
  }

  /** Sets aside those of some entities' versions that are still in place. */
  public void add(Collection<HistoryMaintenance.Span> more) {
    List<HistoryMaintenance.Span> added = more.stream().filter(spans::add).toList();
    // A version that has been added since stays, and the primary key objects to its number.
    run(
        "update %s set version_number = version_number + (%s)%s and version_number <= ?"
            .formatted(versions, SHIFT, OF_ENTITY),
        added);
    run(
        "update %1$s set since_version = since_version + (%2$s), until_version = case when until_version = %3$s then 0 else until_version + (%2$s) end%4$s and since_version <= ?"
            .formatted(parts, SHIFT, PartsTable.OPEN, OF_ENTITY),
        added);
  }

  /** What to add to the number of one of an entity's versions, to find it. */
  public long shiftOf(HistoryMaintenance.Span span) {
    return spans.contains(span) ? SHIFT : 0;
  }

  public void delete() {
    run(
        "delete from " + versions + OF_ENTITY + " and version_number <= ? + (" + SHIFT + ")",
        spans);
    run("delete from " + parts + OF_ENTITY + " and since_version <= ? + (" + SHIFT + ")", spans);
  }

  private void run(String sql, Collection<HistoryMaintenance.Span> entities) {
    Jdbc.batch(
        session,
        sql,
        entities.stream()
            .map(
                span -> List.of(Sql.id(span.id()), Sql.text(span.tenant()), Sql.value(span.last())))
            .toList());
  }
}
