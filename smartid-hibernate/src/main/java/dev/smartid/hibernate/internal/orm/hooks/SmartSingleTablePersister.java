package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.Filter;
import org.hibernate.LockMode;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.EventSource;
import org.hibernate.generator.Generator;
import org.hibernate.loader.ast.spi.MultiIdLoadOptions;
import org.hibernate.loader.ast.spi.MultiNaturalIdLoader;
import org.hibernate.loader.ast.spi.NaturalIdLoader;
import org.hibernate.loader.ast.spi.SingleUniqueKeyEntityLoader;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.EntityNameUse;
import org.hibernate.spi.NavigablePath;
import org.hibernate.sql.ast.spi.SqlAliasBase;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.hibernate.sql.results.graph.Fetchable;
import org.jspecify.annotations.Nullable;

/**
 * The persister of a smart entity that stands alone or in a single-table hierarchy. Each override
 * only forwards, and the persisters for the other kinds of hierarchy have the same ones.
 */
@SuppressWarnings({
  "deprecation",
  "removal"
}) // Hibernate 6.6 calls signatures that 7 has deprecated
public final class SmartSingleTablePersister extends ReferringSingleTablePersister
    implements SmartPersister {
  private final Declaration declaration;
  private final String jpaName;
  private final EntityReads reads;
  private final EntityWrites writes;

  private final @Nullable EntityDataAccess cache;

  public SmartSingleTablePersister(
      PersistentClass entity,
      EntityDataAccess cache,
      NaturalIdDataAccess naturalIdCache,
      RuntimeModelCreationContext context) {
    super(entity, cache, PastReads.naturalIdCache(naturalIdCache), context);
    declaration = requireNonNull(Declaration.of(entity));
    jpaName = entity.getJpaEntityName();
    reads = new EntityReads(this);
    writes = requireNonNull(hooks.smart);
    this.cache = reads.cache(super.getCacheAccessStrategy());
  }

  @Override
  public Declaration declaration() {
    return declaration;
  }

  @Override
  public String jpaName() {
    return jpaName;
  }

  @Override
  public TableGroup createRootTableGroup(
      boolean innerJoins,
      NavigablePath path,
      String alias,
      SqlAliasBase aliasBase,
      Supplier<Consumer<Predicate>> predicates,
      SqlAstCreationState state) {
    return EntityBulk.checked(
        this,
        super.createRootTableGroup(innerJoins, path, alias, aliasBase, predicates, state),
        state);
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
    reads.restrictRoot(predicates, tables, byKey, state);
  }

  @Override
  public void applyFilterRestrictions(
      Consumer<Predicate> predicates,
      TableGroup tables,
      boolean qualify,
      Map<String, Filter> filters,
      boolean byKey,
      SqlAstCreationState state) {
    super.applyFilterRestrictions(
        PastReads.filters(this, predicates, tables, byKey, state),
        tables,
        qualify,
        filters,
        byKey,
        state);
  }

  @Override
  public void applyWhereRestrictions(
      Consumer<Predicate> predicates,
      TableGroup tables,
      boolean qualify,
      SqlAstCreationState state) {
    super.applyWhereRestrictions(predicates, tables, qualify, state);
    reads.restrictJoin(predicates, tables, state);
  }

  @Override
  public boolean isAffectedByEnabledFilters(LoadQueryInfluencers influencers, boolean byKey) {
    return Visibility.includesTrashed(influencers)
        || super.isAffectedByEnabledFilters(influencers, byKey);
  }

  @Override
  public void pruneForSubclasses(TableGroup tables, Map<String, EntityNameUse> uses) {
    super.pruneForSubclasses(tables, uses);
    reads.keepHiddenColumns(tables);
  }

  @Override
  public void visitFetchables(Consumer<? super Fetchable> consumer, EntityMappingType treat) {
    super.visitFetchables(EntityReads.withoutHidden(consumer), treat);
  }

  @Override
  public void setPropertyValues(Object entity, Object[] state) {
    reads.loading(entity, state);
    super.setPropertyValues(entity, state);
  }

  @Override
  public @Nullable EntityDataAccess getCacheAccessStrategy() {
    return cache == null ? super.getCacheAccessStrategy() : cache;
  }

  @Override
  public @Nullable Object load(
      Object key, @Nullable Object into, LockMode lock, SharedSessionContractImplementor session) {
    Object entity = super.load(key, into, lock, session);
    return into == null ? reads.got(entity, session) : entity;
  }

  @Override
  public List<?> multiLoad(Object[] keys, EventSource session, MultiIdLoadOptions options) {
    return reads.gotMany(super.multiLoad(keys, session, options), options, session);
  }

  @Override
  public List<?> multiLoad(
      Object[] keys, SharedSessionContractImplementor session, MultiIdLoadOptions options) {
    return reads.gotMany(super.multiLoad(keys, session, options), options, session);
  }

  @Override
  public NaturalIdLoader<?> getNaturalIdLoader() {
    return reads.naturalIdLoader(super.getNaturalIdLoader());
  }

  @Override
  public MultiNaturalIdLoader<?> getMultiNaturalIdLoader() {
    return reads.multiNaturalIdLoader(super.getMultiNaturalIdLoader());
  }

  @Override
  protected SingleUniqueKeyEntityLoader<?> getUniqueKeyLoader(
      String attribute, SharedSessionContractImplementor session) {
    return reads.uniqueKeyLoader(
        attribute, session, () -> super.getUniqueKeyLoader(attribute, session));
  }

  @Override
  public Generator getGenerator() {
    Generator own =
        writes == null ? null : writes.generator(); // the superclass constructor asks too
    return own == null ? super.getGenerator() : own;
  }

  @Override
  public Object[] getPropertyValuesToInsert(
      Object entity, Map<Object, Object> merged, SharedSessionContractImplementor session) {
    writes.scheduling(entity, session);
    return super.getPropertyValuesToInsert(entity, merged, session);
  }

  @Override
  public Object forceVersionIncrement(
      Object key, Object version, SharedSessionContractImplementor session) {
    writes.locking(key, session);
    return super.forceVersionIncrement(key, version, session);
  }

  @Override
  public Object forceVersionIncrement(
      Object key, Object version, boolean batching, SharedSessionContractImplementor session) {
    writes.locking(key, session);
    return super.forceVersionIncrement(key, version, batching, session);
  }
}
