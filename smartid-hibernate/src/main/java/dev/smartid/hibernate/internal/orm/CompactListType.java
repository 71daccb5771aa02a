package dev.smartid.hibernate.internal.orm;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.collection.spi.PersistentList;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.CollectionClassification;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.type.CustomCollectionType;
import org.hibernate.type.ListType;
import org.hibernate.usertype.UserCollectionType;
import org.jspecify.annotations.Nullable;

/** An ordered list of smart entities. It loads without the holes that trashed members leave. */
public final class CompactListType implements UserCollectionType {
  /**
   * Gives a list this type. Call it only once the mapping is complete, as Envers refuses to audit a
   * list with a custom type. Hibernate then remembers the type that Envers has asked for, and has
   * no call to forget it.
   */
  public static void applyTo(org.hibernate.mapping.Collection list) {
    list.setTypeName(CompactListType.class.getName());
    if (list.getCollectionType() instanceof CustomCollectionType) {
      return;
    }
    try {
      for (String name : List.of("cachedCollectionType", "cachedCollectionSemantics")) {
        Field cache = org.hibernate.mapping.Collection.class.getDeclaredField(name);
        cache.setAccessible(true);
        cache.set(list, null);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot set the type of " + list.getRole(), e);
    }
  }

  @Override
  public CollectionClassification getClassification() {
    return CollectionClassification.LIST;
  }

  @Override
  public Class<?> getCollectionClass() {
    return List.class;
  }

  @Override
  public PersistentCollection<?> instantiate(
      SharedSessionContractImplementor session, CollectionPersister persister) {
    return new CompactList<>(session);
  }

  @Override
  public PersistentCollection<?> wrap(SharedSessionContractImplementor session, Object list) {
    return new PersistentList<>(session, (List<?>) list);
  }

  @Override
  public Iterator<?> getElementsIterator(Object list) {
    return ((List<?>) list).iterator();
  }

  @Override
  public boolean contains(Object list, Object entity) {
    return indexOf(list, entity) != null;
  }

  @Override
  public @Nullable Object indexOf(Object list, Object entity) {
    int position = 0;
    for (Object element : (List<?>) list) {
      if (element == entity
          || (element != null
              && Hibernate.isInitialized(element)
              && Hibernate.unproxy(element) == entity)) {
        return position;
      }
      position++;
    }
    return null;
  }

  /** For a merge, which treats it as any other list. */
  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // Hibernate declares the map raw
  public Object replaceElements(
      Object original,
      Object target,
      CollectionPersister persister,
      Object owner,
      Map copies,
      SharedSessionContractImplementor session) {
    return new ListType(persister.getRole(), null)
        .replaceElements(original, target, owner, copies, session);
  }

  @Override
  public Object instantiate(int size) {
    return new ArrayList<>(Math.max(0, size));
  }

  private static final class CompactList<E> extends PersistentList<E> {
    CompactList(SharedSessionContractImplementor session) {
      super(session);
    }

    @Override
    public void injectLoadedState(PluralAttributeMapping attribute, List<?> loaded) {
      super.injectLoadedState(attribute, loaded.stream().filter(Objects::nonNull).toList());
    }
  }
}
