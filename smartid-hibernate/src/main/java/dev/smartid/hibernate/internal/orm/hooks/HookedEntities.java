package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.mapping.BootModel;
import dev.smartid.hibernate.internal.model.Declaration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.boot.Metadata;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Component;
import org.hibernate.mapping.IndexedCollection;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.Value;
import org.jspecify.annotations.Nullable;

/**
 * The plain entities whose deletes the library must hear of: those that a smart entity refers to.
 * Beside an entity with {@code Keep.HISTORY} it is all of them, as a cascade in the database may
 * begin anywhere.
 */
final class HookedEntities {
  final Metadata metadata;
  private final Set<String> referencedRoots = new HashSet<>();
  private final Set<Table> collectionTables = new HashSet<>();
  private boolean all;

  HookedEntities(Metadata metadata) {
    this.metadata = metadata;
    for (Collection collection : metadata.getCollectionBindings()) {
      if (!collection.isInverse() && Declaration.of(collection.getOwner()) != null) {
        collectionTables.add(collection.getCollectionTable());
      }
    }
    for (PersistentClass entity : metadata.getEntityBindings()) {
      Declaration declaration = Declaration.of(entity);
      if (declaration != null) {
        all |= !declaration.hasTrash();
        Stream.concat(
                Stream.of(entity.getIdentifier(), entity.getIdentifierMapper()),
                valuesOf(entity.getProperties()))
            .flatMap(HookedEntities::targetsOf)
            .forEach(target -> referencedRoots.add(target.getRootClass().getEntityName()));
      }
    }
  }

  boolean includes(PersistentClass plain) {
    String root = plain.getRootClass().getEntityName();
    return plain.getMappedClass() != null
        && (all
            || referencedRoots.contains(root)
            || plain.getRootClass().getSubclassTableClosure().stream()
                .anyMatch(collectionTables::contains));
  }

  private static Stream<PersistentClass> targetsOf(@Nullable Value value) {
    if (value instanceof Component embeddable) {
      return valuesOf(embeddable.getProperties()).flatMap(HookedEntities::targetsOf);
    }
    if (value instanceof Collection collection) {
      return Stream.concat(
          targetsOf(collection.getElement()),
          targetsOf(value instanceof IndexedCollection indexed ? indexed.getIndex() : null));
    }
    return Stream.ofNullable(BootModel.targetOf(value));
  }

  private static Stream<Value> valuesOf(List<Property> properties) {
    return properties.stream().map(Property::getValue).filter(Objects::nonNull);
  }
}
