package dev.smartid.hibernate.internal.document;

import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/**
 * A loaded set of entities that a flush is updating row by row. Hibernate knows what it held, and
 * which rows it will write, so that only those need to be read back.
 */
public final class SetChanges {
  private final SharedSessionContractImplementor session;
  private final FieldMapping.Reference element;
  private final Collection<?> loaded;
  private final Collection<?> written;

  private SetChanges(
      SharedSessionContractImplementor session,
      FieldMapping.Reference element,
      Collection<?> loaded,
      Collection<?> written) {
    this.session = session;
    this.element = element;
    this.loaded = loaded;
    this.written = written;
  }

  /** Empty for any other collection, and for one that is being cleared or replaced. */
  public static Optional<SetChanges> of(
      SharedSessionContractImplementor session, FieldMapping.Many many, Object ownerId) {
    CollectionPersister persister = many.attribute().getCollectionDescriptor();
    PersistenceContext context = session.getPersistenceContextInternal();
    PersistentCollection<?> collection =
        context.getCollection(new CollectionKey(persister, ownerId));
    CollectionEntry entry = collection == null ? null : context.getCollectionEntry(collection);
    if (!(many.element() instanceof FieldMapping.Reference element && element.referenced() == null)
        || entry == null
        || !entry.isDoupdate()
        || !(collection instanceof Set<?> members && collection.wasInitialized())
        || !(collection.getStoredSnapshot() instanceof Map<?, ?> snapshot)
        || members.isEmpty()) {
      return Optional.empty();
    }
    Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    written.addAll(snapshot.keySet());
    for (Object member : members) {
      if (!written.remove(member)) {
        written.add(member);
      }
    }
    // Hibernate goes by equals and hashCode, which an entity may have got wrong.
    collection.getDeletes(persister, true).forEachRemaining(written::add);
    members.stream().filter(member -> !snapshot.containsKey(member)).forEach(written::add);
    return Optional.of(new SetChanges(session, element, snapshot.keySet(), written));
  }

  /** The JSON text of the members that were loaded. */
  public Optional<String> loadedText() {
    return keysOf(loaded).map(keys -> textOf(keys.stream().map(key -> textOf(element, key))));
  }

  /** The keys of the members whose rows the flush may write. */
  public Optional<List<Object>> writtenKeys() {
    return keysOf(written);
  }

  /**
   * The JSON text of a set after some rows have been written.
   *
   * @param keys the members of those rows
   * @param present the encoded members among them that the set has now
   */
  public static String apply(
      FieldMapping.Many many, String before, Set<Object> keys, List<@Nullable Object> present) {
    FieldMapping.Reference element = (FieldMapping.Reference) many.element();
    Set<String> replaced =
        keys.stream().map(key -> textOf(element, key)).collect(Collectors.toSet());
    return textOf(
        Stream.concat(
            JsonText.children(before).stream().filter(member -> !replaced.contains(member)),
            present.stream().map(Json::write)));
  }

  /** Empty if the session does not hold one of them. */
  private Optional<List<Object>> keysOf(Collection<?> members) {
    List<Object> keys = new ArrayList<>();
    for (Object member : members) {
      Object id = member == null ? null : session.getContextEntityIdentifier(member);
      Object key = id == null ? null : Keys.keyOf(element.target().getIdentifierMapping(), id);
      if (key == null) {
        return Optional.empty();
      }
      keys.add(key);
    }
    return Optional.of(keys);
  }

  private static String textOf(FieldMapping.Reference element, Object key) {
    return Json.write(element.encodeValue(key));
  }

  private static String textOf(Stream<String> members) {
    return members.sorted().collect(Collectors.joining(",", "[", "]"));
  }
}
