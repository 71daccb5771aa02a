package dev.smartid.hibernate.internal.orm.hooks;

import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.Filter;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.collection.spi.CollectionSemantics;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Collection;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.collection.OneToManyPersister;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.predicate.Predicate;

/**
 * The persister of a collection over a join column. Each override only forwards, and {@link
 * SmartCollectionPersister} has the same ones.
 */
public final class SmartOneToManyPersister extends OneToManyPersister {
  private final CollectionHooks hooks;

  public SmartOneToManyPersister(
      Collection mapping, CollectionDataAccess cache, RuntimeModelCreationContext context) {
    super(mapping, cache, context);
    hooks = new CollectionHooks(this, mapping, super.getCollectionSemantics());
  }

  @Override
  public void applyBaseRestrictions(
      Consumer<Predicate> predicates,
      TableGroup tables,
      boolean qualify,
      Map<String, Filter> filters,
      boolean byKey,
      Set<String> treats,
      SqlAstCreationState state) {
    super.applyBaseRestrictions(predicates, tables, qualify, filters, byKey, treats, state);
    hooks.restrict(predicates, tables, state);
  }

  @Override
  public CollectionSemantics<?, ?> getCollectionSemantics() {
    return hooks == null
        ? super.getCollectionSemantics()
        : hooks.semantics(); // the superclass asks while it is built
  }

  /** Without this, a left join keeps the link rows of trashed members. */
  @Override
  public boolean hasWhereRestrictions() {
    return hooks.hidesMembers() || super.hasWhereRestrictions();
  }

  @Override
  public boolean isAffectedByEnabledFilters(SharedSessionContractImplementor session) {
    return !CollectionHooks.writesPastInclude(session) && super.isAffectedByEnabledFilters(session);
  }

  @Override
  public boolean isAffectedByEnabledFilters(LoadQueryInfluencers influencers, boolean byKey) {
    return hooks.isAffectedBy(influencers) || super.isAffectedByEnabledFilters(influencers, byKey);
  }

  @Override
  public boolean isAffectedByEnabledFilters(
      Set<ManagedMappingType> visited, LoadQueryInfluencers influencers, boolean byKey) {
    return hooks.isAffectedBy(influencers)
        || super.isAffectedByEnabledFilters(visited, influencers, byKey);
  }

  @Override
  public int getSize(Object key, SharedSessionContractImplementor session) {
    return hooks.size(key, session, sqlWhereString, () -> super.getSize(key, session));
  }

  @Override
  public boolean elementExists(
      Object key, Object element, SharedSessionContractImplementor session) {
    return super.elementExists(key, element, session) && hooks.shows(key, element, session);
  }

  @Override
  public void remove(Object key, SharedSessionContractImplementor session) {
    hooks.writes().remove(session, key, () -> super.remove(key, session));
  }

  @Override
  protected void doProcessQueuedOps(
      PersistentCollection<?> collection, Object key, SharedSessionContractImplementor session) {
    hooks.writes().addingUnloaded(session, collection);
    super.doProcessQueuedOps(collection, key, session);
  }

  @Override
  public void deleteRows(
      PersistentCollection<?> collection, Object key, SharedSessionContractImplementor session) {
    hooks
        .writes()
        .deleteRows(session, key, collection, shown -> super.deleteRows(shown, key, session));
  }

  @Override
  public void updateRows(
      PersistentCollection<?> collection, Object key, SharedSessionContractImplementor session) {
    hooks
        .writes()
        .updateRows(session, key, collection, () -> super.updateRows(collection, key, session));
  }

  @Override
  public void insertRows(
      PersistentCollection<?> collection, Object key, SharedSessionContractImplementor session) {
    hooks
        .writes()
        .insertRows(
            session, key, collection, false, shown -> super.insertRows(shown, key, session));
  }

  @Override
  public void recreate(
      PersistentCollection<?> collection, Object key, SharedSessionContractImplementor session) {
    hooks
        .writes()
        .insertRows(session, key, collection, true, shown -> super.recreate(shown, key, session));
  }
}
