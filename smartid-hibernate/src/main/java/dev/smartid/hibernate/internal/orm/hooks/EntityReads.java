package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.LoadedRedactions;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.StatelessSession;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.cache.spi.entry.ReferenceCacheEntryImpl;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.loader.ast.internal.SingleUniqueKeyEntityLoaderStandard;
import org.hibernate.loader.ast.spi.MultiLoadOptions;
import org.hibernate.loader.ast.spi.MultiNaturalIdLoader;
import org.hibernate.loader.ast.spi.NaturalIdLoader;
import org.hibernate.loader.ast.spi.SingleUniqueKeyEntityLoader;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.from.NamedTableReference;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.from.TableReferenceJoin;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.hibernate.sql.results.graph.Fetchable;
import org.jspecify.annotations.Nullable;

/** What the persister of a smart entity does differently when it reads. */
final class EntityReads {

  private final EntityPersister persister;
  private final LazyRuntime runtime;

  /** Known only once the mapping is complete. Concurrent threads compute the same value. */
  private int markPosition = -1;

  private int counterPosition = -1;

  private final Map<Object, Object> liveLoaders = new ConcurrentHashMap<>();

  EntityReads(EntityPersister persister) {
    this.persister = persister;
    this.runtime = new LazyRuntime(persister.getFactory());
  }

  /**
   * Hides trashed rows from query roots and entity joins, but not from loads by key, which
   * references use.
   */
  void restrictRoot(
      Consumer<Predicate> predicates,
      TableGroup tables,
      boolean byKey,
      @Nullable SqlAstCreationState state) {
    if (state != null && !byKey && !(tables.getModelPart() instanceof ToOneAttributeMapping)) {
      Visibility.hideTrashed(persister, tables, predicates, state);
    }
  }

  /**
   * Hides a trashed row from the inverse side of a one-to-one, which a real delete would have left
   * null.
   */
  void restrictJoin(
      Consumer<Predicate> predicates, TableGroup tables, @Nullable SqlAstCreationState state) {
    if (state != null
        && tables.getModelPart() instanceof ToOneAttributeMapping toOne
        && toOne.getSideNature() == ForeignKeyDescriptor.Nature.TARGET) {
      Visibility.alwaysHideTrashed(persister, tables, predicates, state);
    }
  }

  /**
   * For a {@code treat}, Hibernate narrows a table by a subquery with {@code select *}, which lacks
   * invisible columns.
   */
  void keepHiddenColumns(TableGroup tables) {
    String all = "(select *";
    Stream.concat(
            Stream.of(tables.getPrimaryTableReference()),
            tables.getTableReferenceJoins().stream()
                .map(TableReferenceJoin::getJoinedTableReference))
        .forEach(
            table -> {
              if (table instanceof NamedTableReference named
                  && named.getTableExpression().startsWith(all)) {
                SmartModel model = runtime.get().model();
                named.setPrunedTableExpression(
                    "(select "
                        + model.selectLists().of(model.requireType(persister))
                        + named.getTableExpression().substring(all.length()));
              }
            });
  }

  /**
   * Records whether an entity is trashed or redacted, from the state that is about to be set on it.
   */
  void loading(Object entity, @Nullable Object[] state) {
    if (markPosition < 0) {
      markPosition = HiddenColumns.position(persister, HiddenColumns.MARK);
    }
    if (counterPosition < 0) {
      counterPosition = HiddenColumns.position(persister, HiddenColumns.COUNTER);
    }
    int mark = markPosition;
    if (state[mark]
        == LazyPropertyInitializer.UNFETCHED_PROPERTY) { // which Hibernate would count as a change
      state[mark] = null;
      state[counterPosition] = null;
    }
    InstanceMarks.loaded(entity, (Long) state[mark]);
    if (!persister.isVersioned() && state[counterPosition] instanceof Long counter) {
      LoadedRedactions.note(entity, counter);
    }
  }

  /**
   * Keeps what a reference or a native query loads out of the second-level cache, unless it is
   * live.
   */
  @Nullable EntityDataAccess cache(@Nullable EntityDataAccess standard) {
    return standard == null
        ? null
        : Decorators.around(
            EntityDataAccess.class,
            standard,
            (method, arguments, call) ->
                !method.equals("putFromLoad") || isLive(arguments[2])
                    ? call.get()
                    : (Object) false);
  }

  private boolean isLive(@Nullable Object cached) {
    Object entry = persister.getCacheEntryStructure().destructure(cached, persister.getFactory());
    return entry instanceof ReferenceCacheEntryImpl shared
        ? InstanceMarks.isKnownLive(shared.getReference())
        : Long.valueOf(0)
            .equals(
                ((CacheEntry) entry)
                    .getDisassembledState()[HiddenColumns.position(persister, HiddenColumns.MARK)]);
  }

  /**
   * Hides a trashed entity from a stateless {@code get}, which fires no load event. Calls within a
   * running load follow references, and are not affected.
   */
  @Nullable Object got(@Nullable Object entity, SharedSessionContractImplementor session) {
    return session instanceof StatelessSession
            && session.getPersistenceContextInternal().isLoadFinished()
        ? visible(entity, session)
        : entity;
  }

  List<?> gotMany(
      List<?> entities, MultiLoadOptions options, SharedSessionContractImplementor session) {
    boolean positional = options.isOrderReturnEnabled();
    List<@Nullable Object> shown = new ArrayList<>();
    for (Object entity : entities) {
      Object visible = visible(entity, session);
      if (visible != null || positional) {
        shown.add(visible);
      }
    }
    return shown;
  }

  NaturalIdLoader<?> naturalIdLoader(NaturalIdLoader<?> standard) {
    return liveLoader(
        NaturalIdLoader.class,
        standard,
        () ->
            liveFirst(
                NaturalIdLoader.class,
                standard,
                requireNonNull(persister.getNaturalIdMapping()).makeLoader(liveRows())));
  }

  MultiNaturalIdLoader<?> multiNaturalIdLoader(MultiNaturalIdLoader<?> standard) {
    return liveLoader(
        MultiNaturalIdLoader.class,
        standard,
        () ->
            liveFirst(
                MultiNaturalIdLoader.class,
                standard,
                requireNonNull(persister.getNaturalIdMapping()).makeMultiLoader(liveRows())));
  }

  /**
   * The loader by a to-one serves the inverse side of a one-to-one, which shows only a live row.
   */
  SingleUniqueKeyEntityLoader<?> uniqueKeyLoader(
      String attribute,
      SharedSessionContractImplementor session,
      Supplier<SingleUniqueKeyEntityLoader<?>> standard) {
    if (!(persister.findByPath(attribute) instanceof ToOneAttributeMapping toOne)) {
      return standard.get();
    }
    LoadQueryInfluencers influencers = session.getLoadQueryInfluencers();
    if (persister.isAffectedByInfluencers(influencers, true)) {
      return new SingleUniqueKeyEntityLoaderStandard<>(liveRows(), toOne, influencers);
    }
    return liveLoader(
        SingleUniqueKeyEntityLoader.class,
        toOne,
        () ->
            new SingleUniqueKeyEntityLoaderStandard<>(
                liveRows(), toOne, new LoadQueryInfluencers(persister.getFactory())));
  }

  private <T> T liveLoader(Class<T> type, Object key, Supplier<Object> builder) {
    return type.cast(liveLoaders.computeIfAbsent(key, absent -> builder.get()));
  }

  /**
   * Joins two loaders by natural id, as trashed rows may share one with a live row. Each of their
   * methods takes the session last.
   */
  private Object liveFirst(Class<?> type, Object anyRow, Object liveRow) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("resolveIdToNaturalId")
              || arguments == null
              || !(arguments[arguments.length - 1]
                  instanceof SharedSessionContractImplementor session)) {
            return HibernateVersions.invoke(method, anyRow, arguments);
          }
          boolean including = Visibility.includesTrashed(session);
          if (arguments[1] instanceof MultiLoadOptions options) {
            Object found =
                HibernateVersions.invoke(method, including ? anyRow : liveRow, arguments);
            return gotMany((List<?>) requireNonNull(found), options, session);
          }
          Object live = HibernateVersions.invoke(method, liveRow, arguments);
          if (live == null && including) {
            return HibernateVersions.invoke(method, anyRow, arguments);
          }
          return method.getName().equals("load") ? visible(live, session) : live;
        };
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  /** A view of the persister from which a loader builds a select that finds only live rows. */
  @SuppressWarnings("unchecked") // the signature of createRootTableGroup
  private EntityPersister liveRows() {
    return Decorators.around(
        EntityPersister.class,
        persister,
        (method, arguments, call) -> {
          Object result = call.get();
          if (method.equals("createRootTableGroup")) {
            Visibility.alwaysHideTrashed(
                persister,
                (TableGroup) requireNonNull(result),
                ((Supplier<Consumer<Predicate>>) requireNonNull(arguments[4])).get(),
                (SqlAstCreationState) requireNonNull(arguments[5]));
          }
          return result;
        });
  }

  /**
   * Leaves out the hidden columns, which native queries need not select. Only they visit the
   * attributes this way.
   */
  static Consumer<Fetchable> withoutHidden(Consumer<? super Fetchable> consumer) {
    return fetchable -> {
      if (!HiddenColumns.isHidden(fetchable.getFetchableName())) {
        consumer.accept(fetchable);
      }
    };
  }

  private @Nullable Object visible(
      @Nullable Object entity, SharedSessionContractImplementor session) {
    return Visibility.isHidden(runtime.get().model(), session, entity) ? null : entity;
  }
}
