package dev.smartid.hibernate.internal.history.read;

import static dev.smartid.hibernate.internal.history.store.Documents.membersOf;
import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Keys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** Lists the fields in which two documents differ, with values as the application knows them. */
public final class Differ {
  private final SessionImplementor session;
  private final List<Change> changes = new ArrayList<>();

  public Differ(SessionImplementor session) {
    this.session = session;
  }

  List<Change> between(Documents.Document from, Documents.Document to) {
    compare(
        "",
        FieldMapping.Member.without(to.schema().members(), FieldMapping.Member::bookkeeping),
        from.json(),
        to.json(),
        from.source() + " or " + to.source());
    return List.copyOf(changes);
  }

  /** The change of one field, if it differs. That of an embedded one has its fields as maps. */
  Optional<Change> in(FieldPath path, Documents.Document from, Documents.Document to) {
    Map<?, ?> before = path.holderIn(from);
    Map<?, ?> after = path.holderIn(to);
    if (Documents.isSame(before.get(path.name()), after.get(path.name()))) {
      return Optional.empty();
    }
    FieldMapping.Member member = path.member().orElse(null);
    if (member == null) { // dropping a field is nobody's change to it
      return Optional.of(new Change(path.path(), before.get(path.name()), after.get(path.name())))
          .filter(change -> path.existsIn(to));
    }
    String source = from.source() + " or " + to.source();
    List<FieldMapping.Member> compared =
        member.bookkeeping()
            ? List.of(member)
            : FieldMapping.Member.without(List.of(member), FieldMapping.Member::bookkeeping);
    compare("", compared, before, after, source);
    return changes.stream()
        .findAny()
        .map(
            found ->
                member.field() instanceof FieldMapping.Embedded
                    ? member.decoding(
                        source,
                        () ->
                            new Change(
                                path.path(), valueOf(member, before), valueOf(member, after)))
                    : new Change(path.path(), found.before(), found.after()));
  }

  private void compare(
      String prefix,
      List<FieldMapping.Member> members,
      Map<?, ?> from,
      Map<?, ?> to,
      String source) {
    for (FieldMapping.Member member : members) {
      Object before = from.get(member.name());
      Object after = to.get(member.name());
      if (member.field() instanceof FieldMapping.Embedded embedded) {
        Object oldClass = membersOf(before).get(FieldMapping.Embedded.CLASS);
        Object newClass = membersOf(after).get(FieldMapping.Embedded.CLASS);
        if (!Objects.equals(oldClass, newClass)) {
          changes.add(
              new Change(
                  prefix + member.name() + "." + FieldMapping.Embedded.CLASS, oldClass, newClass));
        }
        compare(
            prefix + member.name() + ".",
            embedded.members(),
            membersOf(before),
            membersOf(after),
            source);
      } else if (!(member.field() instanceof FieldMapping.Inverse)
          && !Documents.isSame(before, after)) {
        Change change =
            member.decoding(
                source,
                () ->
                    new Change(prefix + member.name(), valueOf(member, from), valueOf(member, to)));
        // An encrypted value may differ only as stored.
        if (!Objects.deepEquals(change.before(), change.after())) {
          changes.add(change);
        }
      }
    }
  }

  /** A field that a version lacks has no value, whatever its converter returns for null. */
  private @Nullable Object valueOf(FieldMapping.Member member, Map<?, ?> json) {
    return member.field() instanceof FieldMapping.Value && !member.isIn(json)
        ? null
        : valueOf(member.field(), json.get(member.name()));
  }

  /** A stored value as a {@link Change} has it. */
  public @Nullable Object valueOf(FieldMapping field, @Nullable Object json) {
    if (field instanceof FieldMapping.Value value) {
      return value.decode(json, session);
    }
    if (field instanceof FieldMapping.Many many) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      List<@Nullable Object> list = new ArrayList<>();
      for (Object entry : json == null ? List.of() : (List<?>) json) {
        list.add(valueOf(many.element(), many.elementOf(entry)));
        if (many.hasEntries()) {
          map.put(
              valueOf(requireNonNull(many.index()), many.keyOf(entry)), list.get(list.size() - 1));
        }
      }
      return many.hasEntries() ? map : list;
    }
    if (json == null) {
      return null;
    }
    if (field instanceof FieldMapping.Any) {
      FieldMapping.Reference target = (FieldMapping.Reference) field.forValue(json);
      Object id = requireNonNull(valueOf(target, json));
      return target.type() == null
          ? Map.of("type", target.target().getMappedClass(), "id", id)
          : id;
    }
    if (field instanceof FieldMapping.Reference reference) {
      Object key = reference.decodeKey(json, session);
      return reference.type() == null
          ? Keys.loadedIdentifierOf(reference.target(), key, session)
          : reference.type().row(key).id();
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    Optional.ofNullable(membersOf(json).get(FieldMapping.Embedded.CLASS))
        .ifPresent(subclass -> fields.put(FieldMapping.Embedded.CLASS, subclass));
    ((FieldMapping.Embedded) field)
        .members()
        .forEach(member -> fields.put(member.name(), valueOf(member, membersOf(json))));
    return fields;
  }
}
