package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.bulk.BulkWriter;
import dev.smartid.hibernate.internal.orm.BulkPlans;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.function.ToIntFunction;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertValuesStatement;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.jspecify.annotations.Nullable;

/**
 * What the persister of a smart entity, or of a plain one that refers to one, does with HQL and
 * Criteria statements that write to it.
 */
final class EntityBulk {
  /** Set while Hibernate runs a statement that the library has extended. */
  private static final ThreadLocal<Boolean> EXTENDED = new ThreadLocal<>();

  private final EntityPersister persister;
  private final LazyRuntime runtime;

  EntityBulk(EntityPersister persister) {
    this.persister = persister;
    this.runtime = new LazyRuntime(persister.getFactory());
  }

  @Nullable SqmMultiTableMutationStrategy mutations(
      @Nullable SqmMultiTableMutationStrategy standard) {
    return !BulkPlans.isPlanning() || (isPlain() && BulkPlans.isPlanningDelete())
        ? standard
        : BulkPlans.strategy(
            SqmMultiTableMutationStrategy.class,
            (statement, parameters, context) ->
                run(
                    statement,
                    parameters,
                    context,
                    extended ->
                        standard == null
                            ? BulkPlans.simplePlan(extended, parameters).executeUpdate(context)
                            : standard.executeUpdate(
                                (SqmUpdateStatement<?>) extended, parameters, context)));
  }

  @Nullable SqmMultiTableInsertStrategy inserts(
      @Nullable SqmMultiTableInsertStrategy standard, boolean severalTables) {
    return !BulkPlans.isPlanning()
        ? standard
        : BulkPlans.strategy(
            SqmMultiTableInsertStrategy.class,
            (statement, parameters, context) ->
                run(
                    statement,
                    parameters,
                    context,
                    extended ->
                        standard == null
                                || !(severalTables
                                    || needsManyKeys((SqmInsertStatement<?>) extended))
                            ? BulkPlans.simplePlan(extended, parameters).executeUpdate(context)
                            : standard.executeInsert(
                                (SqmInsertStatement<?>) extended, parameters, context)));
  }

  /** Each update of an entity asks too, and is spared the look at the stack. */
  static boolean isPlanning(EntityPersister entity) {
    return !RowWrite.isUnderWay(entity) && BulkPlans.isPlanning();
  }

  /**
   * Takes the tables of a query root. If a statement writes to them, it must have come through
   * these strategies: any other would lose data.
   */
  static TableGroup checked(EntityPersister entity, TableGroup tables, SqlAstCreationState state) {
    if (HibernateVersions.statementOf(state) instanceof SqmDmlStatement<?> statement
        && statement.getTarget().getNavigablePath().equals(tables.getNavigablePath())) {
      if (EXTENDED.get() == null) {
        throw new SmartIdException(
            "This Hibernate version would write %s past its history. Use a supported version."
                .formatted(entity.getEntityName()));
      }
      Visibility.keepRootTable(entity, tables, state);
    }
    return tables;
  }

  private int run(
      SqmDmlStatement<?> statement,
      DomainParameterXref parameters,
      DomainQueryExecutionContext context,
      ToIntFunction<SqmDmlStatement<?>> standard) {
    SmartRuntime smart = runtime.get();
    if (isPlain()) {
      return smart
          .trashing()
          .references()
          .inPlainBulk(
              persister, statement, parameters, context, () -> standard.applyAsInt(statement));
    }
    return new BulkWriter(
            smart.model(),
            smart.ids(),
            smart.versions(),
            smart.trashing(),
            smart.store().guard(),
            persister,
            parameters,
            context)
        .execute(
            statement,
            extended -> {
              EXTENDED.set(true);
              try {
                return standard.applyAsInt(extended);
              } finally {
                EXTENDED.remove();
              }
            });
  }

  private boolean isPlain() {
    return runtime.get().model().typeOf(persister) == null;
  }

  /**
   * On one table, Hibernate needs its strategy only to draw the keys of several rows from a pool.
   */
  private boolean needsManyKeys(SqmInsertStatement<?> insert) {
    boolean oneByOne =
        insert instanceof SqmInsertValuesStatement<?> values
            && (isPlain() || values.getValuesList().size() == 1);
    return !oneByOne
        && insert.getInsertionTargetPaths().stream()
            .noneMatch(
                path ->
                    path.getNavigablePath()
                        .getLocalName()
                        .equals(persister.getIdentifierPropertyName()));
  }
}
