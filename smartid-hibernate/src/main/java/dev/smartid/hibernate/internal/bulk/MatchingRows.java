package dev.smartid.hibernate.internal.bulk;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.BulkStatement;
import java.util.function.Consumer;
import org.hibernate.LockMode;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.tree.domain.SqmEntityValuedSimplePath;
import org.hibernate.query.sqm.tree.domain.SqmPath;
import org.hibernate.spi.EntityIdentifierNavigablePath;
import org.hibernate.spi.NavigablePath;

/** Finds the rows that an update or delete matches. */
record MatchingRows(Database database, BulkStatement statement) {

  /**
   * Whether the select takes no lock, because that would also lock the rows that it joins. Where a
   * plain select reads an old snapshot it has to lock them, as the statement itself does.
   */
  boolean sparesJoinedRows() {
    return !database.readsLagBehindWrites() && joins();
  }

  /** Whether the statement has a join, or a path that implies one. */
  boolean joins() {
    return statement.tree().getTarget().hasJoins() || joins(statement.tree().getTarget());
  }

  private boolean joins(SqmPath<?> path) {
    return path.getReusablePaths().stream()
        .anyMatch(
            next ->
                (path instanceof SqmEntityValuedSimplePath<?> && !isId(path, next)) || joins(next));
  }

  /** Whether a path leads to the target's id, which the foreign key supplies without a join. */
  private boolean isId(SqmPath<?> target, SqmPath<?> attribute) {
    EntityPersister entity =
        statement
            .target()
            .getFactory()
            .getMappingMetamodel()
            .findEntityDescriptor(target.getJavaType());
    NavigablePath name = attribute.getNavigablePath();
    return name instanceof EntityIdentifierNavigablePath
        || (entity != null && name.getLocalName().equals(entity.getIdentifierPropertyName()));
  }

  /**
   * Selects the matching rows. It locks them where it can, so that it waits for other writers and
   * sees their changes, as the statement would have. Hibernate drops the lock of an outer join,
   * except on InnoDB.
   */
  RowLog select(SmartType type) {
    RowLog rows = new RowLog(type);
    forEachKey(key -> rows.add(type.row(key)));
    return rows;
  }

  /** The same for any entity. The work must run no SQL. */
  void forEachKey(Consumer<Object> work) {
    EntityPersister target = statement.target();
    boolean union =
        EntityTables.isTablePerClass(target) && target.hasSubclasses(); // cannot be locked
    KeyColumns key = KeyColumns.of(target.getIdentifierMapping());
    statement.selectMatchingIds(
        union || sparesJoinedRows() ? LockMode.NONE : LockMode.PESSIMISTIC_WRITE,
        values -> work.accept(requireNonNull(Keys.keyAt(key, values, 0))));
  }
}
