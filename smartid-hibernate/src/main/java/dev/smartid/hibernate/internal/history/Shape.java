package dev.smartid.hibernate.internal.history;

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
 * @param bookkeeping the lock number and the timestamps that Hibernate sets on every update
 * @param unversioned the positions, in the entity's state, of the attributes with a part left out
 */
record Shape(
    EntityPersister persister,
    @Nullable String name,
    List<Part.Member> members,
    Set<String> bookkeeping,
    Set<Integer> unversioned) {
  /** The first member of a document, where the type has several classes. */
  static final String ENTITY = "@entity";

  String encode(Part.Source source) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    if (name != null) {
      json.put(ENTITY, name);
    }
    Part.Member.encodeAll(members, source, json);
    return Json.write(json);
  }

  Stream<Part> parts() {
    return members.stream().flatMap(member -> member.part().flatten());
  }

  /** Whether two documents are equal but for the bookkeeping. */
  boolean sameData(String first, String second) {
    return data(first).equals(data(second));
  }

  private Map<String, @Nullable Object> data(String document) {
    Map<String, @Nullable Object> json = Json.read(document);
    json.keySet().removeAll(bookkeeping);
    return json;
  }
}
