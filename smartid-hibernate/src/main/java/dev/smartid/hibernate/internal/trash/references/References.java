package dev.smartid.hibernate.internal.trash.references;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.Snapshots;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The {@link Reference}s of every entity and collection of a persistence unit. */
final class References {
  private final Map<String, List<Reference>> byEntity = new HashMap<>();
  private final Map<String, List<Reference>> byRole = new HashMap<>();
  private final Map<SmartType, Set<ReferenceTarget>> targets = new HashMap<>();

  References(SmartModel model) {
    MappingMetamodel mapping = model.factory().getMappingMetamodel();
    mapping.forEachEntityDescriptor(
        entity -> byEntity.put(entity.getEntityName(), ReferenceFinder.in(model, entity)));
    mapping.forEachCollectionDescriptor(
        collection -> byRole.put(collection.getRole(), ReferenceFinder.in(model, collection)));
    Stream.concat(byEntity.values().stream(), byRole.values().stream())
        .flatMap(List::stream)
        .map(Reference::target)
        .forEach(
            target -> targets.computeIfAbsent(target.type(), type -> new HashSet<>()).add(target));
  }

  List<Reference> in(EntityPersister entity) {
    return requireNonNull(byEntity.get(entity.getEntityName()));
  }

  List<Reference> in(CollectionPersister collection) {
    return requireNonNull(byRole.get(collection.getRole()));
  }

  Set<ReferenceTarget> to(SmartType type) {
    return targets.getOrDefault(type, Set.of());
  }

  /** What the contents of a collection refer to, or those of its snapshot. */
  Set<Reference.Value> valuesIn(
      CollectionPersister collection,
      @Nullable Object contents,
      SharedSessionContractImplementor session) {
    Set<Reference.Value> values = new LinkedHashSet<>();
    List<Reference> references = in(collection);
    if (!references.isEmpty()) {
      Snapshots.forEachEntry(
          contents,
          (index, element) -> {
            @Nullable Object[] state = {index, element};
            for (Reference reference : references) {
              Optional.ofNullable(reference.valueIn(null, state, session)).ifPresent(values::add);
            }
          });
    }
    return values;
  }
}
