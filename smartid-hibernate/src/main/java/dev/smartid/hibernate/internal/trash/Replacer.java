package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.generator.Generator;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.persister.entity.EntityPersister;

/** Gives a trashed row a new state, and takes it alone out of the trash. */
final class Replacer {
  private final Trashing trashing;
  private final SmartModel model;
  private final SessionImplementor session;

  Replacer(Trashing trashing, SessionImplementor session) {
    this.trashing = trashing;
    this.model = trashing.model();
    this.session = session;
  }

  <T> T replace(RowState trashed, T replacement) {
    RowRef row = trashed.row();
    Object state = Hibernate.unproxy(replacement);
    Class<?> stored = Hibernate.getClass(requireNonNull(row.load(session)));
    if (stored != state.getClass()) {
      throw new SmartIdException(
          "%s is a %s, and cannot be replaced by a %s."
              .formatted(row, stored.getSimpleName(), state.getClass().getSimpleName()));
    }
    new NewRows(model).checkParents(session, Set.of(row));

    EntityPersister persister = session.getEntityPersister(null, state);
    session.getFactory().getEventEngine().getCallbackRegistry().preCreate(state);
    new MarkWriter(trashing, session).untrash(List.of(trashed));
    writeInsertOnlyColumns(row, persister, state);
    new Reloader(model, session).returned(Set.of(row));

    Object managed = Hibernate.unproxy(requireNonNull(row.load(session)));
    persister.forEachAttributeMapping(
        attribute -> {
          if (isHibernatesToSet(persister, attribute)
              && (attribute.getValue(state) == null || isLock(persister, attribute))) {
            attribute.setValue(state, attribute.getValue(managed));
          }
        });
    return session.merge(replacement);
  }

  /** A merge leaves alone what is mapped with {@code updatable = false}. */
  private void writeInsertOnlyColumns(RowRef row, EntityPersister persister, Object state) {
    Map<String, SqlColumn> keys = EntityTables.keysOf(persister);
    persister.forEachAttributeMapping(
        attribute -> {
          if (attribute.isPluralAttributeMapping()
              || isSynthetic(attribute)
              || isHibernatesToSet(persister, attribute)) {
            return;
          }
          attribute.decompose(
              attribute.getValue(state),
              (index, value, selectable) -> {
                SqlColumn column = SqlColumn.of(selectable);
                SqlColumn key = keys.get(column.table());
                if (selectable.isInsertable()
                    && !(selectable.isUpdateable()
                        && attribute.getAttributeMetadata().isUpdatable())
                    && key != null
                    && !column.isSameAs(key)) {
                  Jdbc.update(
                      session,
                      new Sql("update " + column.table())
                          .add(" set " + column.name() + " = ?", column.parameter(value))
                          .add(" where " + key.name() + " = ?", key.parameter(row.key())));
                }
              },
              session);
        });
  }

  private static boolean isSynthetic(AttributeMapping attribute) {
    return attribute.getPropertyAccess().getGetter().getMember() == null;
  }

  private static boolean isHibernatesToSet(EntityPersister persister, AttributeMapping attribute) {
    Generator generator = attribute.getGenerator();
    return isLock(persister, attribute)
        || (generator != null
            && generator.generatesSometimes()
            && attribute instanceof BasicValuedModelPart);
  }

  private static boolean isLock(EntityPersister persister, AttributeMapping attribute) {
    return persister.isVersioned()
        && attribute.equals(persister.getVersionMapping().getVersionAttribute());
  }
}
