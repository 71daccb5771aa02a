package dev.smartid.hibernate.internal.trash.references;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Finds the references that a bulk statement on a plain entity has added. The statement's rows are
 * not known, so this starts from the assigned values. For those that refer to trashed entities, it
 * compares the referring rows before and after.
 */
final class PlainBulkReferences {
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final Reference reference;
  private final Set<Object> assigned;
  private final Set<Object> trashed = new HashSet<>();
  private final Set<Reference.Stored> existing;

  /** The statement is about to run. */
  PlainBulkReferences(
      SharedSessionContractImplementor session,
      Database database,
      Reference reference,
      Set<Object> assigned) {
    this.session = session;
    this.database = database;
    this.reference = reference;
    this.assigned = assigned;
    if (!Visibility.includesTrashed(session)) {
      ReferenceTarget.trashedAmong(
              reference.target().read(session, database, assigned, RowLock.CURRENT))
          .forEach(found -> trashed.add(reference.target().stored(found.value())));
    }
    this.existing = new HashSet<>(referringToTrashed());
  }

  /** The statement has run. Returns the values whose targets must be live. */
  Stream<Reference.Value> written() {
    return Stream.concat(
        assigned.stream()
            .filter(value -> !trashed.contains(value))
            .map(value -> new Reference.Value(reference, value)),
        referringToTrashed().stream()
            .filter(stored -> !existing.contains(stored))
            .map(Reference.Stored::value));
  }

  private List<Reference.Stored> referringToTrashed() {
    KeyColumns owner = reference.owner();
    KeyColumns columns = reference.columns();
    List<Reference.Stored> rows = new ArrayList<>();
    for (List<Object> chunk : Sql.chunks(trashed)) {
      Jdbc.query(
          session,
          new Sql("select " + owner.list("l") + ", " + columns.list("l"))
              .add(" from " + reference.source() + " l where ")
              .add(reference.among("l", chunk))
              .add(database.clause(RowLock.CURRENT)),
          row -> {
            Object key = requireNonNull(owner.read(row, 1, session));
            reference
                .valueOf(columns.read(row, 1 + owner.size(), session))
                .ifPresent(value -> rows.add(new Reference.Stored(key, value)));
          });
    }
    return rows;
  }
}
