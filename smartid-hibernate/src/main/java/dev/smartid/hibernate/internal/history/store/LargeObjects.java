package dev.smartid.hibernate.internal.history.store;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.LargeObjectSql;
import dev.smartid.hibernate.internal.db.LargeObjectSql.LobColumn;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.BasicValue;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;

/**
 * Keeps track of the large objects behind {@code @Lob} columns on PostgreSQL, so that they can be
 * removed with their entity. On other databases it does nothing.
 *
 * <p>Hibernate stores a new object with every update of a row, and abandons the old one. Deleting
 * that one at once would fail whoever is reading it, so its number is noted in the erasures table.
 * A removal releases the entity's notes. The objects are deleted after its commit, a few at a time,
 * as each takes a lock and the server has room for only some thousands.
 */
public final class LargeObjects {
  private static final int BATCH = 1_000;

  private final SmartModel model;
  private final String notes;

  /** By table, the names of its LOB columns. */
  private final Map<String, List<String>> columns = new TreeMap<>();

  /** By type, its key in each table that has LOB columns. */
  private final Map<SmartType, List<KeyColumns>> tables = new HashMap<>();

  private final Set<String> entityTables = new HashSet<>();

  public LargeObjects(SmartModel model) {
    this.model = model;
    this.notes = model.tables().ownName(ErasureTable.NAME);
    if (areUsed()) {
      model.tables().names().forEach(table -> columns.put(table, lobColumnsOf(table)));
      columns.values().removeIf(List::isEmpty);
      for (SmartType type : model.types()) {
        entityTables.addAll(EntityTables.keysOf(type.persister()).keySet());
        tables.put(
            type,
            EntityTables.holdingDataOf(type.persister()).stream()
                .filter(key -> columns.containsKey(key.table()))
                .toList());
      }
    }
  }

  /** Whether the database has large objects. */
  public boolean areUsed() {
    return model.database().largeObjects().isPresent();
  }

  /** Whether the rows of a type can have large objects. */
  public boolean areIn(SmartType type) {
    return !tables.getOrDefault(type, List.of()).isEmpty();
  }

  /** Notes the objects that rows have now, in all their tables. It must precede a write to them. */
  public void note(SharedSessionContractImplementor session, Collection<RowRef> rows) {
    note(session, rows, table -> true);
  }

  /** The same, for an update of the rows that leaves their collections alone. */
  public void noteBeforeUpdate(SharedSessionContractImplementor session, Collection<RowRef> rows) {
    note(session, rows, entityTables::contains);
  }

  /** The same, for a write to one collection. */
  public void noteBeforeWrite(
      SharedSessionContractImplementor session, PluralAttributeMapping collection, RowRef owner) {
    note(session, List.of(owner), collection.getKeyDescriptor().getKeyTable()::equals);
  }

  private void note(
      SharedSessionContractImplementor session,
      Collection<RowRef> rows,
      Predicate<String> written) {
    if (columns.isEmpty()) {
      return;
    }
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              for (KeyColumns table : requireNonNull(tables.get(type))) {
                if (written.test(table.table())) {
                  Jdbc.batch(
                      session,
                      objects()
                          .insertNotes(notes, table, requireNonNull(columns.get(table.table()))),
                      keys.stream()
                          .map(
                              key ->
                                  Stream.concat(
                                          Stream.of(Sql.id(type.row(key).id())),
                                          table.parameters(key).stream())
                                      .toList())
                          .toList());
                }
              }
            });
  }

  /**
   * Gives up the noted objects of some entities, for {@link #deleteReleased}.
   *
   * @throws SmartIdException if this connection could not delete them
   */
  public void release(SharedSessionContractImplementor session, Collection<SmartId> ids) {
    if (!areUsed()) {
      return;
    }
    List<String> numbers = new ArrayList<>();
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      numbers.addAll(objects().releaseNotes(session, notes, chunk));
    }
    columnsToSearch(session, numbers);
  }

  /**
   * Deletes some of the released objects, but none that a row uses: a bulk update gives all its
   * rows the same one. Returns whether there may be more.
   */
  public boolean deleteReleased(SharedSessionContractImplementor session) {
    List<String> taken = objects().takeReleasedNotes(session, notes, BATCH);
    Set<String> unused = new HashSet<>(taken);
    for (LobColumn column : columnsToSearch(session, taken)) {
      unused.removeAll(objects().usedIn(session, column, unused));
    }
    objects().unlink(session, unused);
    return taken.size() == BATCH;
  }

  /** Drops the notes of objects that {@code vacuumlo} or a trigger has deleted. */
  public void forgetMissing(SharedSessionContractImplementor session) {
    if (areUsed()) {
      objects().deleteStaleNotes(session, notes);
    }
  }

  /**
   * The columns that may still refer to some objects; none if the objects are gone.
   *
   * @throws SmartIdException if the connection cannot search them all, or may not delete an object
   */
  private List<LobColumn> columnsToSearch(
      SharedSessionContractImplementor session, List<String> numbers) {
    if (numbers.isEmpty() || objects().existing(session, numbers).isEmpty()) {
      return List.of();
    }
    Set<String> owners = objects().otherOwners(session, numbers);
    if (!owners.isEmpty()) {
      throw new SmartIdException(
          "Cannot delete the large objects behind a @Lob, as they belong to the role %s. Run maintenance as that role or a member of it."
              .formatted(String.join(" or ", owners)));
    }
    List<LobColumn> all = objects().columns(session, columns);
    for (LobColumn column : all) {
      if (!column.readable()) {
        throw new SmartIdException(
            "Cannot delete the large objects behind a @Lob, as rows of %1$s that this connection cannot read may use them too. Run maintenance as a role that may select %1$s.%2$s and bypasses row-level security."
                .formatted(column.table(), column.name()));
      }
    }
    return all;
  }

  private LargeObjectSql objects() {
    return model.database().largeObjects().orElseThrow();
  }

  private List<String> lobColumnsOf(String table) {
    return model.tables().get(table).getColumns().stream()
        .filter(
            column ->
                column.getValue() instanceof BasicValue value
                    && value.resolve().getJdbcType().isLob())
        .map(column -> column.getQuotedName(model.factory().getJdbcServices().getDialect()))
        .toList();
  }
}
