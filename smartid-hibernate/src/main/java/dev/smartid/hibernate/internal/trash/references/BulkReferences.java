package dev.smartid.hibernate.internal.trash.references;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Finds the new references of a statement whose values only the database knows, by reading its rows
 * before and after. It remembers only the references that already lead into the trash.
 */
public final class BulkReferences {
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final List<Reference> references;
  private final Consumer<List<Reference.Value>> written;
  private final Set<Reference.Stored> existing = new HashSet<>();

  BulkReferences(
      SharedSessionContractImplementor session,
      Database database,
      List<Reference> references,
      Consumer<List<Reference.Value>> written) {
    this.session = session;
    this.database = database;
    this.references = references;
    this.written = written;
  }

  /** These rows are about to be updated. */
  public void before(List<RowRef> rows) {
    read(rows).stream()
        .collect(Collectors.groupingBy(stored -> stored.value().reference().target()))
        .forEach(
            (target, stored) -> {
              Set<Object> values = stored.stream().map(one -> one.value().value()).collect(toSet());
              Set<Object> trashed =
                  target.read(session, database, values, RowLock.CURRENT).stream()
                      .filter(ReferenceTarget.Found::trashed)
                      .map(ReferenceTarget.Found::value)
                      .collect(toSet());
              stored.stream()
                  .filter(one -> trashed.contains(one.value().value()))
                  .forEach(existing::add);
            });
  }

  /** These rows have been inserted or updated. */
  public void after(List<RowRef> rows) {
    if (!references.isEmpty()) {
      written.accept(
          read(rows).stream()
              .filter(stored -> !existing.contains(stored))
              .map(Reference.Stored::value)
              .toList());
    }
  }

  private Set<Reference.Stored> read(List<RowRef> rows) {
    return Reference.read(session, references, rows.stream().map(RowRef::key).toList());
  }
}
