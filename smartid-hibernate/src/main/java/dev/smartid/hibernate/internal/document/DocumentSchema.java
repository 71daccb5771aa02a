package dev.smartid.hibernate.internal.document;

import dev.smartid.annotations.RenamedFrom;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * What the documents of one entity class hold.
 *
 * @param name the value of {@link #ENTITY}, for a class in a hierarchy
 * @param positions the row's places in the ordered lists and maps that hold it by its own join
 *     column, by {@link #positionName}
 * @param bookkeeping the @Version value and what Hibernate or Spring Data stamps on every update
 * @param unversioned the positions, in the entity's state, of the attributes with a part left out
 */
public record DocumentSchema(
    EntityPersister persister,
    @Nullable String name,
    List<FieldMapping.Member> members,
    Map<String, FieldMapping> positions,
    Set<String> bookkeeping,
    Set<Integer> unversioned) {
  /** The first member of a document, where the type has several classes. */
  public static final String ENTITY = "@entity";

  public static String positionName(Association collection) {
    SmartType owner = collection.ownerType();
    return "@"
        + (owner == null ? collection.owner().getMappedClass().getSimpleName() : owner.name())
        + "."
        + collection.attribute().getAttributeName();
  }

  public String encode(FieldMapping.Source source) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    if (name != null) {
      json.put(ENTITY, name);
    }
    positions.forEach((position, part) -> json.put(position, part.encode(source)));
    FieldMapping.Member.encodeAll(members, source, json);
    return Json.write(json);
  }

  public Stream<FieldMapping> fields() {
    return members.stream().flatMap(member -> member.field().flatten());
  }

  /** The collections that the entity owns. */
  public List<FieldMapping.Many> collections() {
    return fields()
        .filter(FieldMapping.Many.class::isInstance)
        .map(FieldMapping.Many.class::cast)
        .toList();
  }

  public Stream<SqlColumn> columns() {
    return Stream.concat(
            members.stream().map(FieldMapping.Member::field), positions.values().stream())
        .flatMap(FieldMapping::columns);
  }

  /** Whether a stored {@link #ENTITY} means this class. */
  public boolean answersTo(Object stored) {
    return names().contains(stored);
  }

  /** Its name, and those that it had. */
  public List<String> names() {
    RenamedFrom former = persister.getMappedClass().getAnnotation(RenamedFrom.class);
    return Stream.concat(
            Stream.ofNullable(name), former == null ? Stream.empty() : Stream.of(former.value()))
        .toList();
  }
}
