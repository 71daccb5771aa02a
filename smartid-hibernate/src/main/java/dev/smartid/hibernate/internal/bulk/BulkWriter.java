package dev.smartid.hibernate.internal.bulk;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.Journal;
import dev.smartid.hibernate.internal.history.Versions;
import dev.smartid.hibernate.internal.ids.IdRules;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.retention.ReferenceGuard;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import dev.smartid.hibernate.internal.transactions.Flushes;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import dev.smartid.hibernate.internal.trash.Sweeper;
import dev.smartid.hibernate.internal.trash.Trashing;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.query.sqm.tree.delete.SqmDeleteStatement;
import org.hibernate.query.sqm.tree.domain.SqmPath;
import org.hibernate.query.sqm.tree.insert.SqmInsertStatement;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;

/**
 * Runs one HQL or Criteria statement on a smart entity, in memory that hardly grows with its rows.
 *
 * <p>An update or insert stays Hibernate's own statement. It is extended so that it writes exactly
 * the rows that are tagged by a negative counter, which then get their versions.
 */
public final class BulkWriter {
  private final Trashing trashing;
  private final Versions versions;
  private final SmartModel model;
  private final IdRules ids;
  private final ReferenceGuard guard;
  private final EntityPersister persister;
  private final SmartType type;
  private final DomainParameterXref parameters;
  private final DomainQueryExecutionContext context;
  private final SharedSessionContractImplementor session;

  public BulkWriter(
      SmartModel model,
      IdRules ids,
      Versions versions,
      Trashing trashing,
      ReferenceGuard guard,
      EntityPersister persister,
      DomainParameterXref parameters,
      DomainQueryExecutionContext context) {
    this.trashing = trashing;
    this.versions = versions;
    this.model = model;
    this.ids = ids;
    this.guard = guard;
    this.persister = persister;
    this.type = model.requireType(persister);
    this.parameters = parameters;
    this.context = context;
    this.session = context.getSession();
  }

  /**
   * Runs the statement, and returns its row count.
   *
   * @param standard runs a statement as Hibernate would have
   */
  public int execute(SqmDmlStatement<?> statement, ToIntFunction<SqmDmlStatement<?>> standard) {
    WritePaths.requireTransaction(session, "A bulk write to " + type);
    refuseUnsupported(statement);
    versions.catchUp(session);
    // The session has just flushed. Doing so again between the steps would write to tagged rows.
    return WritePaths.allOrNothing(
        session,
        () ->
            Flushes.withheld(
                session,
                () -> {
                  if (statement instanceof SqmDeleteStatement<?> delete) {
                    return delete(delete);
                  }
                  return statement instanceof SqmUpdateStatement<?> update
                      ? update(update, standard)
                      : insert((SqmInsertStatement<?>) statement, standard);
                }));
  }

  private int delete(SqmDeleteStatement<?> statement) {
    Sweeper sweeper = new Sweeper(trashing, session);
    int[] count = new int[1];
    MatchingRows.of(type, persister, statement, parameters, context)
        .forEachBlock(
            rows -> {
              List<RowState> live = lockLive(rows);
              sweeper.trash(live);
              count[0] += live.size();
            });
    sweeper.finish();
    return count[0];
  }

  private int update(SqmUpdateStatement<?> statement, ToIntFunction<SqmDmlStatement<?>> standard) {
    Journal journal = versions.journal(session);
    RowLog tagged = new RowLog(type);
    MatchingRows.of(type, persister, statement, parameters, context)
        .forEachBlock(
            rows -> {
              List<RowState> live = lockLive(rows);
              journal.tag(live);
              live.forEach(row -> tagged.add(row.row()));
            });
    int count = standard.applyAsInt(TaggedStatements.restrictToTagged(statement));

    int[] assigned =
        assignedAttributes(statement)
            .map(persister::findAttributeMapping)
            .filter(Objects::nonNull)
            .mapToInt(AttributeMapping::getStateArrayPosition)
            .toArray();
    boolean unversioned =
        Arrays.stream(assigned).anyMatch(position -> versions.isUnversioned(persister, position));
    boolean unique = trashing.uniqueWatch(session).touchesKey(session, persister, assigned);
    tagged.forEachBlock(
        rows -> {
          journal.writeTagged(rows, false, unversioned);
          guard.wrote(session, rows);
          trashing.uniqueValues().checkNotInherited(session, unique ? rows : List.of());
        });
    return count;
  }

  private int insert(SqmInsertStatement<?> statement, ToIntFunction<SqmDmlStatement<?>> standard) {
    int count = standard.applyAsInt(TaggedStatements.insertTagged(statement));
    RowLog.where(session, type, HiddenColumns.COUNTER + " < 0")
        .forEachBlock(
            rows -> {
              if (type.keyIsId()) {
                rows.forEach(row -> ids.checkStored(type, row.id()));
                new NewRows(model).checkEnds(session, new LinkedHashSet<>(rows));
              }
              versions.journal(session).writeTagged(rows, true, false);
              guard.wrote(session, rows);
              trashing.uniqueValues().checkNotInherited(session, rows);
            });
    return count;
  }

  /** A join can match a row twice, in which case it is marked or tagged by now. */
  private List<RowState> lockLive(List<RowRef> rows) {
    return RowState.read(session, model.flavor(), new LinkedHashSet<>(rows), RowLock.EXCLUSIVE)
        .stream()
        .filter(row -> !row.isTrashed() && row.counter() >= 0)
        .toList();
  }

  private void refuseUnsupported(SqmDmlStatement<?> statement) {
    String entity = persister.getMappedClass().getSimpleName();
    if (statement instanceof SqmInsertStatement<?> insert
        && insert.getConflictClause() != null
        && insert.getConflictClause().getConflictAction() != null) {
      throw new SmartIdException(
          "An insert into %s cannot update on a conflict, as the earlier state would be lost. Use 'do nothing' and a separate update."
              .formatted(entity));
    }
    Derivation derivation = type.declaration().derivation();
    if (derivation != null && statement instanceof SqmInsertStatement<?>) {
      throw new SmartIdException(
          "An insert statement cannot derive the keys of %s. Use persist or persistOnce."
              .formatted(entity));
    }
    if (statement instanceof SqmUpdateStatement<?> update) {
      assignedAttributes(update)
          .forEach(
              name -> {
                // There is none for the id.
                AttributeMapping part = persister.findAttributeMapping(name);
                if (part == null
                    || ids.holdsEnd(type, name)
                    || (derivation != null && derivation.fixes(name))
                    || KeyColumns.of(part).columns().stream().anyMatch(this::identifies)) {
                  throw new SmartIdException(
                      "An update cannot set %s.%s, which its id or tenant is made of. Insert new rows, and delete the old ones."
                          .formatted(entity, name));
                }
              });
    }
  }

  private boolean identifies(SqlColumn column) {
    return column.equals(type.tenant()) || type.key().columns().contains(column);
  }

  /** The entity's own attributes that an update sets, whole or in part. */
  private static Stream<String> assignedAttributes(SqmUpdateStatement<?> statement) {
    return statement.getSetClause().getAssignments().stream()
        .map(
            assignment -> {
              SqmPath<?> path = assignment.getTargetPath();
              while (path.getLhs() != null && path.getLhs().getLhs() != null) {
                path = path.getLhs();
              }
              return path.getNavigablePath().getLocalName();
            });
  }
}
