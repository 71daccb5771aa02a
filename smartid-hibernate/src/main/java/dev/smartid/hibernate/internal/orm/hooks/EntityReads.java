package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.StatelessSession;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.cache.spi.entry.ReferenceCacheEntryImpl;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.loader.ast.spi.MultiLoadOptions;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.hibernate.sql.results.graph.Fetchable;
import org.jspecify.annotations.Nullable;

/** What the persister of a smart entity does differently when it reads. */
final class EntityReads {
  /** Set while a loader is built for a unique value that trashed rows may share with a live one. */
  private static final ThreadLocal<Boolean> BY_UNIQUE_VALUE = new ThreadLocal<>();

  private final EntityPersister persister;
  private final LazyRuntime runtime;

  /** Known only once the mapping is complete. Racing threads find the same. */
  private int markPosition = -1;

  EntityReads(EntityPersister persister) {
    this.persister = persister;
    this.runtime = new LazyRuntime(persister.getFactory());
  }

  /** Query roots and entity joins hide trashed rows. Loading by key does not: references use it. */
  void restrictRoot(
      Consumer<Predicate> predicates,
      TableGroup tables,
      boolean byKey,
      @Nullable SqlAstCreationState state) {
    if (state == null || tables.getModelPart() instanceof ToOneAttributeMapping) {
      return;
    }
    if (!byKey) {
      Visibility.hideTrashed(persister, tables, predicates, state);
    } else if (BY_UNIQUE_VALUE.get() != null) {
      BY_UNIQUE_VALUE.remove(); // what the loaded entity refers to loads as ever
      Visibility.alwaysHideTrashed(persister, tables, predicates, state);
    }
  }

  /** The inverse side of a one-to-one is no reference: a delete would have left it null. */
  void restrictJoin(
      Consumer<Predicate> predicates, TableGroup tables, @Nullable SqlAstCreationState state) {
    if (state != null
        && tables.getModelPart() instanceof ToOneAttributeMapping toOne
        && toOne.getSideNature() == ForeignKeyDescriptor.Nature.TARGET) {
      Visibility.alwaysHideTrashed(persister, tables, predicates, state);
    }
  }

  /** Takes the hidden columns out of a state that is about to be set on an entity. */
  void loading(Object entity, @Nullable Object[] state) {
    if (markPosition < 0) {
      markPosition = HiddenColumns.position(persister, HiddenColumns.MARK);
    }
    int mark = markPosition;
    if (state[mark]
        == LazyPropertyInitializer.UNFETCHED_PROPERTY) { // which Hibernate would count as a change
      state[mark] = null;
      state[HiddenColumns.position(persister, HiddenColumns.COUNTER)] = null;
    }
    InstanceMarks.loaded(entity, (Long) state[mark]);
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
   * A stateless {@code get} fires no load event. While it loads a graph, it is following
   * references.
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

  /** Decorates a loader by natural id. Each of its methods takes the session last. */
  <T> T hiding(Class<T> type, Object loader) {
    return Decorators.around(
        type,
        loader,
        (method, arguments, call) -> {
          if (method.equals("resolveIdToNaturalId")
              || arguments.length == 0
              || !(arguments[arguments.length - 1]
                  instanceof SharedSessionContractImplementor session)) {
            return call.get();
          }
          boolean including = Visibility.includesTrashed(session);
          if (arguments[1] instanceof MultiLoadOptions options) {
            return gotMany(
                (List<?>) requireNonNull(including ? call.get() : liveOnly(call)),
                options,
                session);
          }
          Object live = liveOnly(call);
          if (live == null && including) {
            return call.get();
          }
          return method.equals("load") ? visible(live, session) : live;
        });
  }

  /**
   * Builds the loader for an attribute. That of a to-one serves the inverse side of a one-to-one.
   */
  <T> T uniqueKeyLoader(String attribute, Supplier<T> standard) {
    return persister.findByPath(attribute) instanceof ToOneAttributeMapping
        ? liveOnly(standard)
        : standard.get();
  }

  private static <T extends @Nullable Object> T liveOnly(Supplier<T> work) {
    BY_UNIQUE_VALUE.set(true);
    try {
      return work.get();
    } finally {
      BY_UNIQUE_VALUE.remove();
    }
  }

  /**
   * Native queries need not select the hidden columns, and only they visit the attributes this way.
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
