package dev.smartid.hibernate.internal.history.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.history.store.VersionFilter;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.Cascades;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.IdRange;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Finds all that an entity has ever cascaded remove to, a level at a time. The rows tell its
 * present children. The former ones are in its own versions, or mention it in theirs, or have an id
 * that contains its id.
 */
public final class AggregateMembers {
  /** For more parents than this, SQL would take longer to look for each than to hand over all. */
  private static final int MAX_SEARCHED = 20;

  private final HistoryServices history;
  private final SmartModel model;
  private final SessionImplementor session;
  private final VisibleHistory visible;
  private final VersionSteps steps;
  private final VersionFilter all;

  public AggregateMembers(HistoryServices history, SessionImplementor session) {
    this.history = history;
    this.model = history.model();
    this.session = session;
    this.visible = new VisibleHistory(history, session);
    this.steps = new VersionSteps(history, session, Lookup.QUERY);
    this.all = new VersionFilter(model.database());
  }

  /**
   * The root and its members, parents first, whether they are live, trashed or deleted. It may
   * include one that the session may not see, but none that only such a one leads to.
   */
  public Set<RowRef> of(RowRef root) {
    Set<RowRef> members = new LinkedHashSet<>(List.of(root));
    for (List<RowRef> level = List.of(root); !level.isEmpty(); ) {
      Set<RowRef> hidden = new VisibleRows(history, session).hiddenAmong(level, Lookup.QUERY);
      Set<RowRef> children = new LinkedHashSet<>();
      level.stream()
          .filter(row -> !hidden.contains(row))
          .collect(groupingBy(RowRef::type, LinkedHashMap::new, toList()))
          .forEach((type, parents) -> addChildren(type, parents, children));
      level = children.stream().filter(members::add).toList();
    }
    return members;
  }

  private void addChildren(SmartType type, List<RowRef> parents, Set<RowRef> children) {
    List<Association> cascades = Cascades.associationsFrom(model, type);
    List<Object> keys = parents.stream().map(RowRef::key).toList();
    for (Association cascade : cascades) {
      children.addAll(cascade.targetsOfAll(session, keys));
      addThoseThatReferred(cascade, parents, children);
      addDeletedWithParentInKey(cascade, keys, children);
    }
    addThoseReferredTo(type, cascades, parents, children);
    addComposed(parents, children);
    addLinks(type, parents, children);
  }

  /** The children that the parents' own versions list. */
  private void addThoseReferredTo(
      SmartType type, List<Association> cascades, List<RowRef> parents, Set<RowRef> children) {
    Predicate<FieldMapping.Member> cascading =
        member ->
            !(member.field() instanceof FieldMapping.Inverse
                    || member.field() instanceof FieldMapping.Value)
                && (Association.cascadesRemove(member.attribute())
                    || (member.field() instanceof FieldMapping.Many many
                        && cascades.stream()
                            .anyMatch(
                                cascade ->
                                    cascade.attribute().getNavigableRole().equals(many.role()))));
    if (history.readerOf(type).schemas().stream()
        .flatMap(schema -> schema.members().stream())
        .noneMatch(cascading)) {
      return;
    }
    forEachDocumentOf(
        parents,
        document ->
            forEachValue(
                document,
                (member, field, json) -> {
                  if (cascading.test(member)
                      && field.forValue(json) instanceof FieldMapping.Reference reference
                      && reference.type() != null) {
                    children.add(
                        reference
                            .type()
                            .row(
                                member.decoding(
                                    document.source(), () -> reference.decodeKey(json, session))));
                  }
                }));
  }

  /**
   * The children whose versions name a parent. No index has that, so it scans those of their type.
   */
  private void addThoseThatReferred(
      Association cascade, List<RowRef> parents, Set<RowRef> children) {
    SmartType type = cascade.target();
    Predicate<FieldMapping> namesParent =
        field ->
            field instanceof FieldMapping.Stored stored && cascade.namesOwnerIn(stored.stored());
    List<FieldMapping> own =
        history.readerOf(type).schemas().stream().flatMap(DocumentSchema::fields).toList();
    List<FieldMapping> inCollections =
        own.stream()
            .flatMap(
                field ->
                    field instanceof FieldMapping.Many many
                        ? many.element().flatten()
                        : Stream.empty())
            .filter(namesParent)
            .toList();
    Set<String> texts = new HashSet<>();
    Stream.concat(own.stream().filter(namesParent), inCollections.stream())
        .distinct()
        .forEach(field -> addTexts(field, cascade, parents, texts));
    if (texts.isEmpty()) {
      return;
    }
    VersionFilter filter = all.ofTypes(List.of(type.name()));
    if (parents.size() <= MAX_SEARCHED && !history.documents().hasUpgrades()) {
      List<String> searched = new ArrayList<>(texts);
      if (!inCollections.isEmpty()) {
        searched.add(LargeField.START);
      }
      filter = filter.containingAny(searched);
    }
    forEachDocument(
        new VersionWalk(visible, filter, false, Sql.CHUNK),
        !inCollections.isEmpty(),
        (id, document) ->
            forEachValue(
                document,
                (member, field, json) -> {
                  if (namesParent.test(field) && texts.contains(Json.write(json))) {
                    type.rowSpelledBy(id).ifPresent(children::add);
                  }
                }));
  }

  /** Adds the JSON texts that a child's field has for the parents. */
  private void addTexts(
      FieldMapping field, Association cascade, List<RowRef> parents, Set<String> texts) {
    KeyColumns referenced = cascade.ownerEnd().referenced();
    if (field instanceof FieldMapping.Reference reference) {
      parents.forEach(parent -> texts.addAll(reference.spellingsOf(parent.key())));
    } else if (referenced == null) {
      parents.forEach(
          parent -> texts.add(Json.write(((FieldMapping.Basic) field).encodeKey(parent.key()))));
    } else {
      forEachDocumentOf(
          parents,
          document ->
              forEachValue(
                  document,
                  (member, joined, json) -> {
                    if (joined instanceof FieldMapping.Basic basic
                        && basic.stored().hasNamesOf(referenced)) {
                      texts.add(Json.write(json));
                    }
                  }));
    }
  }

  /** A document lacks the entity's key, so only the id of a deleted child may name its parent. */
  private void addDeletedWithParentInKey(
      Association cascade, List<Object> parentKeys, Set<RowRef> children) {
    SmartType type = cascade.target();
    KeyColumns joined = cascade.ownerEnd().columns();
    List<Integer> positions = joined.names().stream().map(type.key().names()::indexOf).toList();
    if (type.declaration().hasTrash()
        || cascade.kind() == Association.Kind.JOIN_TABLE
        || !joined.table().equals(type.key().table())
        || positions.contains(-1)) {
      return;
    }
    Set<Object> parents = new HashSet<>(parentKeys);
    visible.entitiesWith(
        all.ofTypes(List.of(type.name())).withActions(List.of(VersionAction.DELETED)),
        id ->
            type.rowSpelledBy(id)
                .filter(
                    row ->
                        parents.contains(
                            KeyColumns.keyOf(
                                positions.stream()
                                    .map(KeyColumns.valuesOf(row.key())::get)
                                    .toList())))
                .ifPresent(children::add));
  }

  private void addComposed(List<RowRef> parents, Set<RowRef> children) {
    List<RowRef> possible =
        parents.stream().flatMap(parent -> model.childrenOf(parent).stream()).toList();
    for (List<RowRef> chunk : Sql.chunks(possible)) {
      RowState.read(session, model.database(), chunk, RowLock.NONE)
          .forEach(state -> children.add(state.row()));
      visible.entitiesWith(
          all.ofEntities(chunk.stream().map(RowRef::id).toList()),
          id -> model.rowOf(id).ifPresent(children::add));
    }
  }

  /** A link never moves, so only one that was really deleted is not among the rows. */
  private void addLinks(SmartType type, List<RowRef> parents, Set<RowRef> children) {
    LinkEnds.at(model, session, ComposedIdPart.PARENT, parents, RowLock.NONE)
        .forEach(link -> children.add(link.row()));
    Set<RowRef> sources = new HashSet<>(parents);
    for (SmartType link : model.linkTypes()) {
      if (!link.declaration().hasTrash()
          && link.declaration().takes(ComposedIdPart.PARENT, type.name())) {
        VersionFilter deleted =
            all.ofTypes(List.of(link.name())).withActions(List.of(VersionAction.DELETED));
        visible.entitiesWith(
            parents.size() == 1
                ? deleted.ofEntities(IdRange.ofLinks(link.name(), parents.get(0).id()))
                : deleted,
            id ->
                model
                    .rowOf(id)
                    .filter(row -> model.parentOf(row).filter(sources::contains).isPresent())
                    .ifPresent(children::add));
      }
    }
  }

  private void forEachDocumentOf(List<RowRef> rows, Consumer<Documents.Document> work) {
    for (List<RowRef> chunk : Sql.chunks(rows)) {
      VersionFilter filter = all.ofEntities(chunk.stream().map(RowRef::id).toList());
      forEachDocument(
          new VersionWalk(visible, filter, false, Sql.CHUNK),
          true,
          (id, document) -> work.accept(document));
    }
  }

  private void forEachDocument(
      VersionWalk walk, boolean withLargeFields, BiConsumer<SmartId, Documents.Document> work) {
    while (walk.hasNext()) {
      for (List<VersionStep> batch : VersionSteps.batches(VersionStep.alone(walk.next()))) {
        steps
            .withLargeFields(batch, path -> withLargeFields)
            .forEach(step -> work.accept(step.version().id(), steps.after(step)));
      }
    }
  }

  private interface ValueVisitor {
    /** Takes a value that is not null. In a collection, the field is that of an element. */
    void visit(FieldMapping.Member member, FieldMapping field, Object json);
  }

  private static void forEachValue(Documents.Document document, ValueVisitor visitor) {
    document
        .schema()
        .members()
        .forEach(
            member ->
                forEachValue(member, member.field(), document.json().get(member.name()), visitor));
  }

  private static void forEachValue(
      FieldMapping.Member member, FieldMapping field, @Nullable Object json, ValueVisitor visitor) {
    if (field instanceof FieldMapping.Embedded embedded) {
      embedded
          .members()
          .forEach(
              inner ->
                  forEachValue(
                      inner, inner.field(), Documents.membersOf(json).get(inner.name()), visitor));
    } else if (field instanceof FieldMapping.Many many && json instanceof List<?> entries) {
      entries.forEach(
          entry -> forEachValue(member, many.element(), many.elementOf(entry), visitor));
    } else if (json != null) {
      visitor.visit(member, field, json);
    }
  }
}
