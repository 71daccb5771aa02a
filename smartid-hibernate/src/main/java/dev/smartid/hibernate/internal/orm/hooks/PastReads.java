package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.orm.TenantFilter;
import dev.smartid.hibernate.internal.support.PastSessions;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.List;
import java.util.function.Consumer;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.ComparisonOperator;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.expression.ColumnReference;
import org.hibernate.sql.ast.tree.expression.QueryLiteral;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.predicate.ComparisonPredicate;
import org.hibernate.sql.ast.tree.predicate.FilterPredicate;
import org.hibernate.sql.ast.tree.predicate.GroupedPredicate;
import org.hibernate.sql.ast.tree.predicate.Junction;
import org.hibernate.sql.ast.tree.predicate.NegatedPredicate;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.jspecify.annotations.Nullable;

/** What the persister of a smart entity does differently in a session of the past. */
final class PastReads {
  private PastReads() {}

  /**
   * Spares the rows from the history the conditions of filters. Today's rows have decided about
   * those, and the result is in their {@code smartid_version}. Hibernate keeps no plan that has a
   * filter.
   */
  static Consumer<Predicate> filters(
      EntityPersister entity,
      Consumer<Predicate> predicates,
      TableGroup tables,
      boolean byKey,
      @Nullable SqlAstCreationState state) {
    if (state == null || !PastSessions.isPast(state.getLoadQueryInfluencers())) {
      return predicates;
    }
    return predicate -> {
      if (!(predicate instanceof FilterPredicate filter)) {
        predicates.accept(predicate);
        return;
      }
      for (FilterPredicate.FilterFragmentPredicate fragment : filter.getFragments()) {
        Predicate condition = new GroupedPredicate(fragment);
        predicates.accept(
            fragment.getFilterName().equals(TenantFilter.NAME)
                ? condition
                : unlessDecided(entity, tables, condition, byKey, state));
      }
    };
  }

  private static Predicate unlessDecided(
      EntityPersister entity,
      TableGroup tables,
      Predicate condition,
      boolean byKey,
      SqlAstCreationState state) {
    Visibility.keepRootTable(entity, tables, state);
    BasicValuedModelPart counter =
        (BasicValuedModelPart) entity.findAttributeMapping(HiddenColumns.COUNTER);
    ColumnReference column =
        new ColumnReference(
            tables.resolveTableReference(
                tables.getNavigablePath(), counter.getContainingTableExpression()),
            counter);
    Predicate listed =
        new ComparisonPredicate(
            column, ComparisonOperator.EQUAL, new QueryLiteral<>(PastSessions.LISTED, counter));
    Predicate unlisted =
        new ComparisonPredicate(
            column, ComparisonOperator.EQUAL, new QueryLiteral<>(PastSessions.UNLISTED, counter));
    return byKey
        ? joined(Junction.Nature.DISJUNCTION, listed, unlisted, condition)
        : joined(
            Junction.Nature.DISJUNCTION,
            listed,
            joined(Junction.Nature.CONJUNCTION, new NegatedPredicate(unlisted), condition));
  }

  private static Predicate joined(Junction.Nature nature, Predicate... parts) {
    Junction junction = new Junction(nature);
    List.of(parts).forEach(junction::add);
    return new GroupedPredicate(junction);
  }

  /** Hibernate uses the cache of natural ids whatever the session's cache mode is. */
  static NaturalIdDataAccess naturalIdCache(NaturalIdDataAccess standard) {
    return standard == null // which Hibernate passes for an entity without one
        ? standard
        : Decorators.around(
            NaturalIdDataAccess.class,
            standard,
            (method, arguments, call) -> {
              boolean inThePast =
                  arguments.length > 0
                      && arguments[0] instanceof SharedSessionContractImplementor session
                      && PastSessions.isPast(session.getLoadQueryInfluencers());
              if (inThePast && method.equals("get")) {
                return null;
              }
              return inThePast && method.equals("putFromLoad") ? (Object) false : call.get();
            });
  }
}
