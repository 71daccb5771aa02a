package dev.smartid.hibernate.internal.tags;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.idempotency.IdClaims;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Creates and trashes tags and their links, beside other transactions that do the same. */
final class TagWriter {
  private final SmartModel model;
  private final VisibleRows visible;
  private final TagTables tables;
  private final IdClaims claims;
  private final Trash trash;
  private final SessionImplementor session;

  TagWriter(
      SmartModel model,
      VisibleRows visible,
      TagTables tables,
      IdClaims claims,
      Trash trash,
      SessionImplementor session) {
    this.model = model;
    this.visible = visible;
    this.tables = tables;
    this.claims = claims;
    this.trash = trash;
    this.session = session;
  }

  SmartTag define(String typed) {
    WritePaths.beforeWrite(session, "Creating a", tables.tag);
    String name = TagNames.check(typed);
    RowRef row = tables.tag.row(tables.tagId(session, name).orElseThrow());
    return obtain(
        row,
        SmartTag.class,
        Map.of("name", name),
        // The links of a deleted tag were only hidden, and must not come back with its name.
        () ->
            session
                .createMutationQuery(
                    "delete from SmartTagLink l where column(l.%s as String) = :tag"
                        .formatted(ComposedIdPart.TARGET.column()))
                .setParameter("tag", ComposedIdPart.TARGET.columnValue(row.id()))
                .executeUpdate());
  }

  /** Returns the row of an entity that can be tagged. */
  RowRef taggable(SmartId id) {
    WritePaths.beforeWrite(session, "Tagging", id);
    if (!tables.link.declaration().takes(ComposedIdPart.PARENT, id.type())) {
      throw new InvalidSmartIdException(
          id + " is a tag link, which cannot be tagged. Use its data.");
    }
    RowRef row =
        model.rowOf(id).filter(found -> model.asStored(session, found).equals(found)).orElse(null);
    Object entity = row == null ? null : row.load(session);
    if (row == null || entity == null || visible.hidesFromFind(row)) {
      throw new UnknownIdException(
          id, "No entity has the id " + id + ". Persist it before tagging it.");
    }
    if (InstanceMarks.isTrashed(model, session, entity)) {
      throw new TrashedException(row.id());
    }
    return row;
  }

  /**
   * The row that an entity's link to a name has. It refuses what would fail once the tag is made.
   */
  RowRef linkRow(RowRef entity, String name) {
    return tables.link.row(
        entity
            .id()
            .link(tables.link.name(), tables.tagId(session, TagNames.check(name)).orElseThrow()));
  }

  void checkData(Map<String, ?> data) {
    ((TagLink) tables.link.persister().instantiate(null, session)).setData(data);
  }

  TagLink add(RowRef entity, String name, @Nullable Map<String, ?> data) {
    RowRef row = linkRow(entity, name);
    return link(row, entity, define(name), data);
  }

  /** Takes the {@link #linkRow} of an entity and a tag that has just been defined. */
  TagLink link(RowRef row, RowRef entity, SmartTag tag, @Nullable Map<String, ?> data) {
    TagLink link =
        obtain(row, TagLink.class, Map.of("tag", tag, "entityKey", entity.id().key()), () -> {});
    if (data != null) {
      link.setData(data);
    }
    return link;
  }

  /** A link that another transaction has trashed meanwhile needs nothing more. */
  void remove(RowRef row) {
    WritePaths.beforeWrite(session, "Removing", row);
    Object link = row.load(session);
    if (link != null
        && !InstanceMarks.isTrashed(model, session, link)
        && !visible.hidesFromFind(row)) {
      if (isTrashedOnceLocked(row)) {
        catchUp(row);
        session.detach(link);
      } else {
        session.remove(link);
      }
    }
  }

  private <T> T obtain(
      RowRef row, Class<T> type, Map<String, Object> fields, Runnable beforeReplacing) {
    Object existing = row.load(session);
    if (existing == null) {
      existing = claims.claim(row);
      if (existing == null) {
        T fresh = fresh(row, type, fields);
        session.persist(fresh);
        return fresh;
      }
      catchUp(row);
    }
    if (InstanceMarks.isTrashed(model, session, existing)) {
      session.flush();
      if (!isTrashedOnceLocked(row)) {
        catchUp(row);
        return trash.restore(type, row.id()); // which only refreshes it, as a racer has done that
      }
    } else if (row.type().isLink()
        && isTrashedOnceLocked(row)) { // as by a racer that has started the tag afresh
      catchUp(row);
      session.detach(existing);
    } else {
      return type.cast(existing);
    }
    beforeReplacing.run();
    return trash.replace(fresh(row, type, fields));
  }

  private <T> T fresh(RowRef row, Class<T> type, Map<String, Object> fields) {
    EntityPersister persister = row.type().persister();
    T fresh = type.cast(persister.instantiate(row.id(), session));
    fields.forEach((field, value) -> persister.findAttributeMapping(field).setValue(fresh, value));
    Object tenant = tables.tenantOf(session);
    if (tenant != null) {
      persister.findAttributeMapping("tenant").setValue(fresh, tenant);
    }
    return fresh;
  }

  /**
   * Makes this transaction's queries show a row as a racer has left it. InnoDB reads a row past the
   * snapshot once the transaction has changed it, so this changes it, and changes it back.
   */
  private void catchUp(RowRef row) {
    if (model.database().readsLagBehindWrites()) {
      KeyColumns key = row.type().key();
      for (int step : List.of(1, -1)) {
        Jdbc.update(
            session,
            new Sql(
                    "update %1$s set %2$s = %2$s + ? where "
                        .formatted(key.table(), HiddenColumns.COUNTER))
                .bind(List.of(Sql.value(step)))
                .add(key.in("", List.of(row.key()))));
      }
    }
  }

  private boolean isTrashedOnceLocked(RowRef row) {
    EntityEntry entry = row.entryIn(session);
    return (entry == null || entry.isExistsInDatabase())
        && RowState.isTrashed(session, model.database(), row, RowLock.EXCLUSIVE);
  }
}
