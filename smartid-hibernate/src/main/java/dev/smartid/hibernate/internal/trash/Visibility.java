package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.AnyLinks;
import dev.smartid.hibernate.internal.model.EnabledFilters;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentIdentifierBag;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.JdbcMappingContainer;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityNameUse;
import org.hibernate.query.sqm.ComparisonOperator;
import org.hibernate.spi.NavigablePath;
import org.hibernate.sql.ast.SqlAstJoinType;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.expression.ColumnReference;
import org.hibernate.sql.ast.tree.expression.QueryLiteral;
import org.hibernate.sql.ast.tree.expression.SelfRenderingExpression;
import org.hibernate.sql.ast.tree.from.StandardVirtualTableGroup;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.from.TableGroupJoin;
import org.hibernate.sql.ast.tree.from.TableReference;
import org.hibernate.sql.ast.tree.predicate.ComparisonPredicate;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.hibernate.sql.ast.tree.predicate.SelfRenderingPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Hides trashed rows from SQL, unless the session is inside {@code Trash.include}.
 *
 * <p>The predicate is part of the mapping and not a filter, since an enabled filter turns off plan
 * caching and misses stateless sessions. A filter without a condition only signals the exception.
 */
public final class Visibility {
  /** The filter that is enabled while trashed entities are visible. */
  public static final String FILTER = EnabledFilters.INCLUDE_TRASHED;

  private Visibility() {}

  public static boolean includesTrashed(LoadQueryInfluencers influencers) {
    return influencers.hasEnabledFilters() && influencers.getEnabledFilterNames().contains(FILTER);
  }

  public static boolean includesTrashed(SharedSessionContractImplementor session) {
    return includesTrashed(session.getLoadQueryInfluencers());
  }

  /** Adds {@code smartid_trashed = 0} for the entity that a table group stands for. */
  public static void hideTrashed(
      EntityMappingType entity,
      TableGroup tables,
      Consumer<Predicate> predicates,
      SqlAstCreationState state) {
    if (!includesTrashed(state.getLoadQueryInfluencers())) {
      alwaysHideTrashed(entity, tables, predicates, state);
    }
  }

  /** Hides the rows of a {@code @ManyToAny} that lead to trashed entities. */
  public static void hideTrashed(
      AnyLinks links,
      TableGroup tables,
      Consumer<Predicate> predicates,
      SqlAstCreationState state) {
    if (!includesTrashed(state.getLoadQueryInfluencers())) {
      String alias = tables.getPrimaryTableReference().getIdentificationVariable();
      predicates.accept(new SelfRenderingPredicate(new LiveLinks(links, alias)));
      if (tables.getNestedTableGroupJoins().isEmpty()) {
        // Without a nested join, Hibernate puts the predicate on the join to the element, which it
        // never renders. This one adds no SQL.
        NavigablePath path = tables.getNavigablePath().append(HiddenColumns.MARK);
        tables.addNestedTableGroupJoin(
            new TableGroupJoin(
                path,
                SqlAstJoinType.INNER,
                new StandardVirtualTableGroup(path, links.attribute(), tables, false)));
      }
    }
  }

  /** It names the members' tables, so that a write to them flushes and outdates cached queries. */
  private record LiveLinks(AnyLinks links, String alias) implements SelfRenderingExpression {
    @Override
    public void renderToSql(
        SqlAppender sql, SqlAstTranslator<?> translator, SessionFactoryImplementor factory) {
      sql.appendSql("(" + links.isLive(alias) + ")");
      translator.getAffectedTableNames().addAll(links.memberTables());
    }

    @Override
    public @Nullable JdbcMappingContainer getExpressionType() {
      return null;
    }
  }

  /** For what can show only one row, where trashed rows may share the value that finds it. */
  public static void alwaysHideTrashed(
      EntityMappingType entity,
      TableGroup tables,
      Consumer<Predicate> predicates,
      SqlAstCreationState state) {
    BasicValuedModelPart mark =
        (BasicValuedModelPart) entity.findAttributeMapping(HiddenColumns.MARK);
    keepRootTable(entity, tables, state);
    TableReference table =
        tables.resolveTableReference(
            tables.getNavigablePath(), mark.getContainingTableExpression());
    predicates.accept(
        new ComparisonPredicate(
            new ColumnReference(table, mark),
            ComparisonOperator.EQUAL,
            new QueryLiteral<>(0L, mark)));
  }

  /** Keeps Hibernate from pruning the table with the hidden columns out of a joined hierarchy. */
  public static void keepRootTable(
      EntityMappingType entity, TableGroup tables, SqlAstCreationState state) {
    if (entity.getSuperMappingType() != null && !EntityTables.isTablePerClass(entity)) {
      state.registerEntityNameUsage(
          tables, EntityNameUse.EXPRESSION, entity.getRootEntityDescriptor().getEntityName());
    }
  }

  /** Whether a session must treat a loaded entity as absent. */
  public static boolean isHidden(
      SmartModel model, SharedSessionContractImplementor session, @Nullable Object entity) {
    return entity != null
        && !includesTrashed(session)
        && InstanceMarks.isTrashed(model, session, entity);
  }

  /** Runs work with trashed entities visible. */
  static <R extends @Nullable Object> R include(
      TrashServices trash, SessionImplementor session, Supplier<R> work) {
    return include(trash, session, Set.of(), work);
  }

  /** The same for work that only loads, and so cannot change the collections that are loaded. */
  static <R extends @Nullable Object> R include(
      TrashServices trash, SessionImplementor session, Set<Object> loadedBefore, Supplier<R> work) {
    if (includesTrashed(session)) {
      return work.get();
    }
    session.enableFilter(FILTER);
    try {
      return work.get();
    } finally {
      session.getLoadQueryInfluencers().disableFilter(FILTER);
      if (session.isOpen()) {
        dropTrashedMembers(trash, session, loadedBefore);
      }
    }
  }

  /**
   * Makes the loaded collections, and their snapshots, look as if they had loaded outside. A
   * trashed owner keeps its {@link TakenMembers}.
   */
  private static void dropTrashedMembers(
      TrashServices trash, SessionImplementor session, Set<Object> skipped) {
    PersistenceContext context = session.getPersistenceContextInternal();
    context.forEachCollectionEntry(
        (collection, entry) -> {
          CollectionPersister persister = entry.getLoadedPersister();
          if (persister == null
              || !collection.wasInitialized()
              || skipped.contains(collection)
              || !(persister.getElementType().isEntityType()
                  || persister.getElementType().isAnyType())) {
            return;
          }
          java.util.function.Predicate<Object> hidden =
              member ->
                  InstanceMarks.isKnownTrashed(member)
                      && !TakenMembers.wentTogether(collection.getOwner(), member)
                      && !trash.hasDeparted(session, member)
                      && RemovalNote.of(context.getEntry(Hibernate.unproxy(member))) == null;
          // A trashed member that the block has added stays, as it has yet to be written.
          boolean readOnly = collection.getStoredSnapshot() == null;
          Set<Object> loaded = Collections.newSetFromMap(new IdentityHashMap<>());
          Snapshots.elementsOf(collection).stream().filter(hidden).forEach(loaded::add);
          if (collection instanceof PersistentIdentifierBag<?> bag && !readOnly) {
            // Only this call keeps the ids of its rows in step with their positions.
            Snapshots.elementsOf(collection).removeIf(loaded::contains);
            for (int i = bag.size() - 1; i >= 0; i--) {
              if (loaded.contains(bag.get(i))) {
                bag.remove(i);
              }
            }
          } else if (readOnly || Snapshots.elementsOf(collection).removeIf(loaded::contains)) {
            for (Iterator<?> entries = collection.entries(persister); entries.hasNext(); ) {
              Object member = collection.getElement(entries.next());
              if (readOnly ? hidden.test(member) : loaded.contains(member)) {
                entries.remove();
              }
            }
          }
        },
        false);
  }
}
