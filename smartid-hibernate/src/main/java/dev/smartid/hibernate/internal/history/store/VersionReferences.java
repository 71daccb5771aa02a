package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.IdValues;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/** Finds the entities that versions refer to, in the fields that an old copy would have. */
public final class VersionReferences {
  private final HistoryServices history;
  private final IdentityHashMap<FieldMapping, Boolean> holdingIds = new IdentityHashMap<>();

  public VersionReferences(HistoryServices history) {
    this.history = history;
  }

  /** Whether the owner's versions list the members of a collection. */
  public boolean lists(PluralAttributeMapping collection) {
    return history.isRecorded(collection);
  }

  /** Whether a type's versions can refer to an entity of any of some types. */
  public boolean canName(SmartType holder, Set<SmartType> targets) {
    return history.readerOf(holder).schemas().stream()
        .flatMap(schema -> Stream.concat(schema.fields(), schema.positions().values().stream()))
        .flatMap(
            field ->
                field instanceof FieldMapping.Many many
                    ? Stream.concat(Stream.of(many.element()), Stream.ofNullable(many.index()))
                    : Stream.of(field))
        .flatMap(FieldMapping::flatten)
        .anyMatch(
            field ->
                holdsIds(field)
                    || field instanceof FieldMapping.Any
                    || (field instanceof FieldMapping.Reference reference
                        && reference.type() != null
                        && targets.contains(reference.type())));
  }

  /** Takes the ids in a version, each perhaps more than once. */
  public interface Found {
    /** Also takes whether the entity is a member of a collection there. */
    void accept(SmartId id, boolean member);
  }

  /** Hands over each id that a version has. */
  public void forEach(SmartType type, EntityVersion version, Found found) {
    Documents.Document document = history.documents().of(history.readerOf(type), version);
    visit(document.schema().members(), document.json(), found);
    document
        .schema()
        .positions()
        .forEach((name, field) -> visit(field, document.json().get(name), found));
  }

  private void visit(List<FieldMapping.Member> members, Map<?, ?> json, Found found) {
    members.forEach(member -> visit(member.field(), json.get(member.name()), found));
  }

  private void visit(@Nullable FieldMapping field, @Nullable Object json, Found found) {
    if (json == null) {
      return;
    }
    Consumer<SmartId> named = id -> found.accept(id, false);
    if (field instanceof FieldMapping.Embedded embedded) {
      visit(embedded.members(), Documents.membersOf(json), found);
    } else if (field instanceof FieldMapping.Many many && json instanceof List<?> entries) {
      boolean members = many.element() instanceof FieldMapping.Reference;
      for (Object entry : entries) {
        visit(many.index(), many.keyOf(entry), found);
        visit(many.element(), many.elementOf(entry), (id, unused) -> found.accept(id, members));
      }
    } else if (field instanceof FieldMapping.Reference reference && reference.type() != null) {
      IdValues.forEachIn(json, named);
    } else if (field instanceof FieldMapping.Any && json instanceof String) {
      IdValues.forEachIn(json, named);
    } else if (field instanceof FieldMapping.Basic basic && holdsIds(basic)) {
      IdValues.forEachIn(json, named);
      if (IdValues.needsDecoding(basic.mapping())) {
        IdValues.forEachIn(
            basic.decode(json, history.model().factory().getWrapperOptions()), named);
      }
    }
  }

  private boolean holdsIds(FieldMapping field) {
    return field instanceof FieldMapping.Basic basic
        && holdingIds.computeIfAbsent(field, unknown -> IdValues.canBeIn(basic.mapping()));
  }
}
