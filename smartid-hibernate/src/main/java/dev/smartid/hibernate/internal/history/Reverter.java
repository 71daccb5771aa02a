package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.support.Json;
import jakarta.persistence.LockModeType;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hibernate.Hibernate;
import org.hibernate.engine.internal.ManagedTypeHelper;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/**
 * Sets an old state on a managed entity, and lets Hibernate write it. So callbacks, validation and
 * the lock number work as for any other change.
 */
final class Reverter {
  private final Versions versions;
  private final SessionImplementor session;

  Reverter(Versions versions, SessionImplementor session) {
    this.versions = versions;
    this.session = session;
  }

  /**
   * Takes a live row that the transaction has locked and flushed, and an old state with its time.
   */
  <T> T revert(Class<T> type, RowRef row, Documents.Document target, Instant time) {
    T entity =
        Instances.as(type, requireNonNull(row.load(session)))
            .orElseThrow(() -> Refusals.unknown(type, row.id()));
    revert(row, Hibernate.unproxy(entity), target, time);
    return entity;
  }

  private void revert(RowRef row, Object entity, Documents.Document target, Instant time) {
    // The session's copy may be older than the row, and Hibernate writes only what it sees change.
    session.refresh(
        entity,
        versions.model().flavor().readsLagBehindWrites()
            ? LockModeType.PESSIMISTIC_WRITE
            : LockModeType.NONE);
    session.setReadOnly(
        entity, session.isReadOnly(entity) && !target.shape().persister().isMutable());
    Documents.Document now =
        Documents.of(
            versions
                .readerOf(row.type())
                .read(session, List.of(row.key()), RowLock.CURRENT)
                .get(0));

    RevertChecks checks = new RevertChecks(versions, session, row, target.source(), time);
    // All are decoded first, so that a failure changes nothing.
    Map<Part.Member, Runnable> edits = new LinkedHashMap<>();
    for (Part.Member member : now.shape().members()) {
      Object present = now.json().get(member.name());
      Object json =
          withBookkeeping(
              now.shape(), member.name(), member.part(), target.json().get(member.name()), present);
      if (member.isIn(target.json())
          && isWritable(member)
          && !Json.write(json).equals(Json.write(present))) {
        edits.put(
            member,
            member.decoding(
                target.source(),
                () -> {
                  checks.check(member, json, present);
                  return edit(entity, member, json);
                }));
      }
    }
    edits.forEach(
        (member, edit) -> {
          edit.run();
          ManagedTypeHelper.processIfSelfDirtinessTracker(
              entity, tracker -> tracker.$$_hibernate_trackChange(member.name()));
        });
    versions.journal(session).events().reverted(row.id());
    session.flush();
  }

  /** An old value, with the lock number and Hibernate's timestamps as they are now. */
  private static @Nullable Object withBookkeeping(
      Shape shape, String path, Part part, @Nullable Object then, @Nullable Object now) {
    if (shape.bookkeeping().contains(path)) {
      return now;
    }
    if (!(part instanceof Part.Embedded embedded)
        || shape.bookkeeping().stream().noneMatch(kept -> kept.startsWith(path + "."))) {
      return then;
    }
    Map<?, ?> old = Documents.membersOf(then);
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    for (Part.Member member : embedded.members()) {
      String name = member.name();
      if (member.isIn(then == null ? Documents.membersOf(now) : old)) {
        json.put(
            name,
            withBookkeeping(
                shape,
                path + "." + name,
                member.part(),
                old.get(name),
                Documents.membersOf(now).get(name)));
      }
    }
    return then == null && json.values().stream().allMatch(Objects::isNull) ? null : json;
  }

  private static boolean isWritable(Part.Member member) {
    return member.part() instanceof Part.Many
        || member.attribute().getAttributeMetadata().isUpdatable();
  }

  private Runnable edit(Object entity, Part.Member member, @Nullable Object json) {

    List<Runnable> refills = new ArrayList<>();
    Object value =
        valueOf(member.part(), json, LoadedValues.of(member.attribute(), entity), refills);
    return () -> {
      refills.forEach(Runnable::run);
      member.attribute().setValue(entity, Defaults.orDefault(member.attribute(), value));
    };
  }

  private @Nullable Object valueOf(
      Part part, @Nullable Object json, @Nullable Object current, List<Runnable> refills) {
    if (part instanceof Part.Basic basic) {
      return basic.decode(json, session);
    }
    if (part instanceof Part.Reference reference) {
      return json == null ? null : reference.current(json, session);
    }
    if (part instanceof Part.Embedded embedded) {
      return embeddable(
          embedded, json instanceof Map<?, ?> members ? members : null, current, refills);
    }
    Part.Many many = (Part.Many) part;
    List<?> entries =
        (json == null ? List.of() : (List<?>) json)
            .stream().filter(entry -> isPresent(many, entry)).toList();
    IdentityHashMap<@Nullable Object, Object> kin = kin(many, entries, current);
    Object elements =
        many.decode(entries, (element, value) -> valueOf(element, value, kin.get(value), refills))
            .get();
    if (current == null) {
      return elements;
    }
    refills.add(() -> refill(current, elements)); // in place, as orphan removal demands
    return current;
  }

  /** What the history does not hold, the embeddable keeps. */
  private @Nullable Object embeddable(
      Part.Embedded embedded,
      @Nullable Map<?, ?> json,
      @Nullable Object current,
      List<Runnable> refills) {
    Map<AttributeMapping, @Nullable Object> values = new HashMap<>();
    embedded
        .type()
        .forEachAttributeMapping(
            attribute -> {
              Object held = current == null ? null : attribute.getValue(current);
              Part.Member member =
                  embedded
                      .memberFor(attribute)
                      .filter(
                          found ->
                              !(found.part() instanceof Part.Inverse)
                                  && (json == null || found.isIn(json)))
                      .orElse(null);
              values.put(
                  attribute,
                  member == null
                      ? held
                      : valueOf(
                          member.part(),
                          json == null ? null : json.get(member.name()),
                          held,
                          refills));
            });
    return values.values().stream().allMatch(Objects::isNull)
        ? null
        : embedded.instantiate(values::get, session.getFactory());
  }

  /**
   * For each old element, the present one whose unversioned parts it keeps: one with the same
   * versioned parts or, failing that, the one under its key or at its position.
   */
  private IdentityHashMap<@Nullable Object, Object> kin(
      Part.Many many, List<?> entries, @Nullable Object current) {
    IdentityHashMap<@Nullable Object, Object> kin = new IdentityHashMap<>();
    if (!(many.element() instanceof Part.Embedded embedded)
        || current == null
        || embedded.isWhole()) {
      return kin;
    }
    Map<List<?>, Deque<Object>> byData = new HashMap<>();
    (current instanceof Map<?, ?> map ? map.values() : (Collection<?>) current)
        .stream()
            .filter(Objects::nonNull)
            .forEach(
                element ->
                    byData
                        .computeIfAbsent(dataOf(embedded, element), data -> new ArrayDeque<>())
                        .add(element));
    for (int i = 0; i < entries.size(); i++) {
      Object json = many.elementOf(entries.get(i));
      Object match =
          byData
              .getOrDefault(
                  dataOf(embedded, valueOf(embedded, json, null, new ArrayList<>())),
                  new ArrayDeque<>())
              .poll();
      if (match == null && current instanceof Map<?, ?> map && many.index() != null) {
        match = map.get(valueOf(many.index(), many.keyOf(entries.get(i)), null, new ArrayList<>()));
      } else if (match == null
          && current instanceof List<?> list
          && many.index() != null
          && list.size() == entries.size()) {
        match = list.get(i);
      }
      if (json != null && match != null) {
        kin.put(json, match);
      }
    }
    return kin;
  }

  private static List<?> dataOf(Part.Embedded embedded, @Nullable Object value) {
    List<@Nullable Object> data = new ArrayList<>();
    for (Part.Member member : value == null ? List.<Part.Member>of() : embedded.members()) {
      Object part = member.attribute().getValue(value);
      data.add(member.part() instanceof Part.Embedded inner ? dataOf(inner, part) : part);
    }
    return data;
  }

  /** A trashed member stays in the trash, and keeps whatever link it has. */
  private boolean isPresent(Part.Many many, @Nullable Object entry) {
    return many.memberOf(entry, session)
        .map(member -> isLive(versions.model(), session, member))
        .orElse(true);
  }

  static boolean isLive(SmartModel model, SessionImplementor session, RowRef member) {
    Object entity = member.load(session);
    return entity != null && !InstanceMarks.isTrashed(model, session, entity);
  }

  @SuppressWarnings("unchecked") // both are of the attribute's type
  private static void refill(Object collection, Object elements) {
    if (collection instanceof Map<?, ?>) {
      ((Map<Object, Object>) collection).clear();
      ((Map<Object, Object>) collection).putAll((Map<?, ?>) elements);
    } else {
      Hibernate.initialize(collection);
      ((Collection<Object>) collection).clear();
      ((Collection<Object>) collection).addAll((Collection<?>) elements);
    }
  }
}
