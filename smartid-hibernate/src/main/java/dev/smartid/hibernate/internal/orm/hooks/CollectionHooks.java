package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.mapping.BootModel;
import dev.smartid.hibernate.internal.model.AnyLinks;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.CompactListFetch;
import dev.smartid.hibernate.internal.orm.CompactListType;
import dev.smartid.hibernate.internal.trash.CollectionWrites;
import dev.smartid.hibernate.internal.trash.Snapshots;
import dev.smartid.hibernate.internal.trash.TakenMembers;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.CollectionSemantics;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Collection;
import org.hibernate.persister.collection.AbstractCollectionPersister;
import org.hibernate.sql.ast.spi.SqlAstCreationState;
import org.hibernate.sql.ast.tree.from.PluralTableGroup;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.jspecify.annotations.Nullable;

/** What the persister of a collection does differently when its owner or its members are smart. */
final class CollectionHooks {
  private final AbstractCollectionPersister persister;
  private final LazyRuntime runtime;
  private final boolean smartMembers;
  private final boolean anyMembers;
  private volatile @Nullable CollectionWrites writes;
  private final CollectionSemantics<?, ?> semantics;

  CollectionHooks(
      AbstractCollectionPersister persister,
      Collection mapping,
      CollectionSemantics<?, ?> standard) {
    this.semantics =
        CompactListType.class.getName().equals(mapping.getTypeName())
            ? CompactListFetch.in(standard)
            : standard;
    this.persister = persister;
    this.runtime = new LazyRuntime(persister.getFactory());
    this.smartMembers = Declaration.of(BootModel.targetOf(mapping.getElement())) != null;
    this.anyMembers = BootModel.isAnyBesideTrash(mapping.getElement());
  }

  boolean hidesMembers() {
    return smartMembers || anyMembers;
  }

  /**
   * Hides trashed members. The state is null when Hibernate clears a join table for a bulk delete
   * of plain owners.
   */
  void restrict(
      Consumer<Predicate> predicates, TableGroup tables, @Nullable SqlAstCreationState state) {
    if (smartMembers && state != null && tables instanceof PluralTableGroup plural) {
      Visibility.hideTrashed(
          persister.getElementPersister(), plural.getElementTableGroup(), predicates, state);
    }
    AnyLinks links = anyLinks();
    if (links != null && state != null) {
      Visibility.hideTrashed(links, tables, predicates, state);
    }
  }

  /** For {@code Hibernate.size}, which does not load the collection. */
  int size(
      Object key,
      SharedSessionContractImplementor session,
      @Nullable String restriction,
      IntSupplier standard) {
    Association association = model().associationOf(persister.getAttributeMapping());
    // In a flush, Hibernate asks for the next free position of a list, and trashed members keep
    // theirs.
    AnyLinks links = anyLinks();
    if ((association == null && links == null)
        || Visibility.includesTrashed(session)
        || session.getPersistenceContextInternal().isFlushing()) {
      return standard.getAsInt();
    }
    List<@Nullable Object> ofTrashedOwner = membersOfTrashedOwner(key, session);
    if (ofTrashedOwner != null) {
      return ofTrashedOwner.size();
    }
    Object value =
        requireNonNull(
            Keys.keyOf(persister.getAttributeMapping().getKeyDescriptor().getTargetPart(), key));
    return association == null
        ? requireNonNull(links).countLive(session, value)
        : association.countLive(session, value, restriction);
  }

  /** For {@code Hibernate.contains}, after it has found the element's row in the collection. */
  boolean shows(Object key, Object element, SharedSessionContractImplementor session) {
    AnyLinks links = anyLinks();
    if (!(smartMembers || (links != null && !links.rowsOf(List.of(element)).isEmpty()))
        || Visibility.includesTrashed(session)
        || !RowState.isTrashed(session, model().database(), model().rowOf(element))) {
      return true;
    }
    List<@Nullable Object> ofTrashedOwner = membersOfTrashedOwner(key, session);
    return ofTrashedOwner != null
        && ofTrashedOwner.stream()
            .anyMatch(member -> Hibernate.unproxy(member) == Hibernate.unproxy(element));
  }

  /** Null if the owner is live. */
  private @Nullable List<@Nullable Object> membersOfTrashedOwner(
      Object key, SharedSessionContractImplementor session) {
    PersistentCollection<?> collection = TakenMembers.collectionOf(session, persister, key);
    if (collection == null) {
      return null;
    }
    List<@Nullable Object> members = new ArrayList<>();
    Snapshots.forEachEntry(collection, (index, member) -> members.add(member));
    return members;
  }

  boolean isAffectedBy(LoadQueryInfluencers influencers) {
    return hidesMembers() && Visibility.includesTrashed(influencers);
  }

  /**
   * Hibernate asks this before it caches a collection, and before it recreates one. Inside {@code
   * Trash.include} it must not cache, but may recreate.
   */
  static boolean writesPastInclude(SharedSessionContractImplementor session) {
    return session.getPersistenceContextInternal().isFlushing()
        && session
            .getLoadQueryInfluencers()
            .getEnabledFilterNames()
            .equals(Set.of(Visibility.FILTER));
  }

  private @Nullable AnyLinks anyLinks() {
    return anyMembers ? model().anyLinksOf(persister) : null;
  }

  private SmartModel model() {
    return runtime.get().model();
  }

  CollectionWrites writes() {
    CollectionWrites found = writes;
    if (found == null) {
      found = new CollectionWrites(runtime.get().trash(), persister);
      writes = found;
    }
    return found;
  }

  CollectionSemantics<?, ?> semantics() {
    return semantics;
  }
}
