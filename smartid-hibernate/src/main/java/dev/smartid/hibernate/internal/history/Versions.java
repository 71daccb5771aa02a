package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import dev.smartid.hibernate.internal.sql.TransactionLocal;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.hibernate.FlushMode;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The parts of the history that all sessions of a persistence unit share. */
public final class Versions {
  private final SmartModel model;
  private final Clock clock;
  private final HistoryTable table;
  private final Map<SmartType, RowReader> readers = new HashMap<>();
  private final Map<NavigableRole, Part.Many> recorded = new HashMap<>();
  private final Set<NavigableRole> mirrored = new HashSet<>();
  private final Map<EntityPersister, Map<Integer, SmartType>> backrefs = new HashMap<>();
  private final TransactionLocal<Journal> journals;

  public Versions(SmartModel model, Clock clock) {
    this.model = model;
    this.clock = clock;
    this.table = new HistoryTable(model);
    this.journals = new TransactionLocal<>(session -> new Journal(this, session));
    model.types().forEach(type -> readers.put(type, new RowReader(model, type)));
    readers.values().stream()
        .flatMap(reader -> reader.shapes().stream())
        .flatMap(Shape::parts)
        .forEach(
            part -> {
              if (part instanceof Part.Many many) {
                recorded.put(many.attribute().getNavigableRole(), many);
              }
            });
    for (SmartType type : model.types()) {
      for (Association association : model.associationsTo(type)) {
        NavigableRole role = association.attribute().getNavigableRole();
        if (association.kind() == Association.Kind.JOIN_COLUMN
            && !association.isInverseCollection()
            && ShapeBuilder.isMirrored(association)) {
          mirrored.add(role);
        } else if (association.kind() == Association.Kind.JOIN_COLUMN
            && recorded.containsKey(role)) {
          findBackrefs(association);
        }
      }
    }
  }

  public HistoryTable table() {
    return table;
  }

  /** The journal of a session's transaction. */
  public Journal journal(SharedSessionContractImplementor session) {
    return journals.get(session);
  }

  /** The journal of a session's transaction, if the session has ever needed one. */
  public @Nullable Journal existingJournal(SharedSessionContractImplementor session) {
    return journals.peek(session);
  }

  /** Flushes as a query would, and writes the versions of what has been flushed. */
  public void catchUp(SessionImplementor session) {
    session.checkOpen();
    if (!session.isTransactionInProgress()
        || session.getPersistenceContextInternal().isFlushing()
        || session.getPersistenceContextInternal().getCascadeLevel() > 0) {
      return;
    }
    if (!session.getHibernateFlushMode().lessThan(FlushMode.AUTO)) {
      session.flush();
    }
    journal(session).write();
  }

  SmartModel model() {
    return model;
  }

  Clock clock() {
    return clock;
  }

  RowReader readerOf(SmartType type) {
    return requireNonNull(readers.get(type));
  }

  /** Whether the owner's documents hold a collection. */
  boolean isRecorded(PluralAttributeMapping collection) {
    return recorded.containsKey(collection.getNavigableRole());
  }

  /** Whether a collection writes a join column that its members' documents hold. */
  boolean isMirrored(PluralAttributeMapping collection) {
    return mirrored.contains(collection.getNavigableRole());
  }

  /** Where an entity's state holds the keys of owners whose collections its insert adds to. */
  Map<Integer, SmartType> backrefsOf(EntityPersister entity) {
    return backrefs.getOrDefault(entity, Map.of());
  }

  private void findBackrefs(Association association) {
    for (EntityPersister member : EntityTables.classesOf(association.target().persister())) {
      member.forEachAttributeMapping(
          attribute -> {
            if (ShapeBuilder.isBackref(attribute)
                && SqlColumn.onlyOf(attribute).isSameAs(association.requireOwnerColumn())) {
              backrefs
                  .computeIfAbsent(member, entity -> new HashMap<>())
                  .put(attribute.getStateArrayPosition(), requireNonNull(association.ownerType()));
            }
          });
    }
  }
}
