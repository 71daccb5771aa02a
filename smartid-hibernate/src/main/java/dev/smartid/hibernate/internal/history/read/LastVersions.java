package dev.smartid.hibernate.internal.history.read;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.FilterCondition;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import jakarta.persistence.PersistenceException;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Stands in for rows that the database does not show, with what their last versions hold. */
final class LastVersions {
  private final HistoryServices services;
  private final SharedSessionContractImplementor session;

  LastVersions(HistoryServices services, SharedSessionContractImplementor session) {
    this.services = services;
    this.session = session;
  }

  /** Those of the rows whose last version does not pass the filters of its class, or is missing. */
  List<RowRef> failing(
      SmartType type, List<RowRef> rows, Function<EntityPersister, FilterCondition> filters) {
    Map<EntityPersister, FilterCondition> conditions = new HashMap<>();
    Set<RowRef> passing =
        matching(
            type,
            rows,
            (row, document) ->
                passes(row, document, entity -> conditions.computeIfAbsent(entity, filters)));
    return rows.stream().filter(row -> !passing.contains(row)).toList();
  }

  /** Whether a row would pass the filters of its class, if it were as a version has it. */
  boolean passes(
      RowRef row, StoredVersion stored, Function<EntityPersister, FilterCondition> filters) {
    return documentOf(row.type(), stored).filter(old -> passes(row, old, filters)).isPresent();
  }

  private boolean passes(
      RowRef row, Documents.Document document, Function<EntityPersister, FilterCondition> filters) {
    return filters.apply(document.schema().persister()).passes(row, columnsOf(document));
  }

  /** Those of the rows whose last version is of a class, or of a subclass of it. */
  Set<RowRef> ofClass(EntityPersister entity, List<RowRef> rows) {
    return matching(
        services.model().requireType(entity),
        rows,
        (row, document) ->
            entity.isSubclassEntityName(document.schema().persister().getEntityName()));
  }

  private Set<RowRef> matching(
      SmartType type, List<RowRef> rows, BiPredicate<RowRef, Documents.Document> test) {
    Set<RowRef> matching = new HashSet<>();
    for (List<RowRef> chunk : Sql.chunks(rows)) {
      Map<SmartId, StoredVersion> last =
          services.table(session, type).latest(chunk.stream().map(RowRef::id).toList());
      for (RowRef row : chunk) {
        Optional.ofNullable(last.get(row.id()))
            .flatMap(stored -> documentOf(type, stored))
            .filter(document -> test.test(row, document))
            .ifPresent(document -> matching.add(row));
      }
    }
    return matching;
  }

  /** The values that a document holds for the columns of its row, as far as it alone tells. */
  private Map<SqlColumn, @Nullable Object> columnsOf(Documents.Document document) {
    Map<SqlColumn, @Nullable Object> values = new HashMap<>();
    collect(document.schema().members(), document.json(), values);
    return values;
  }

  private Optional<Documents.Document> documentOf(SmartType type, StoredVersion stored) {
    try {
      return new PartsReader(services, session)
          .whole(stored)
          .map(whole -> services.documents().of(services.readerOf(type), whole.version()));
    } catch (SmartIdException ofAnUnknownClass) {
      return Optional.empty(); // whose message would name the entity
    }
  }

  /** Takes null for an embeddable that was null, and so had null in each column. */
  private void collect(
      List<FieldMapping.Member> members,
      @Nullable Map<?, ?> json,
      Map<SqlColumn, @Nullable Object> values) {
    for (FieldMapping.Member member : members) {
      if (json == null || member.isIn(json)) {
        Object value = json == null ? null : json.get(member.name());
        try {
          collect(member.field(), value, values);
        } catch (IllegalArgumentException
            | ClassCastException
            | DateTimeException
            | InvalidSmartIdException
            | PersistenceException unfit) {
          // The field has another type now, so its column has no known value.
        }
      }
    }
  }

  private void collect(
      FieldMapping field, @Nullable Object json, Map<SqlColumn, @Nullable Object> values) {
    if (field instanceof FieldMapping.Embedded embedded) {
      collect(embedded.members(), (Map<?, ?>) json, values);
    } else if (field instanceof FieldMapping.Basic basic
        && basic.column().mapping().equals(basic.mapping())) {
      values.put(basic.column(), basic.codec().decode(json, session));
    } else if (field instanceof FieldMapping.Reference reference
        && reference.read().equals(reference.stored().columns())) {
      List<?> key = json == null ? null : KeyColumns.valuesOf(reference.decodeKey(json, session));
      for (int i = 0; i < reference.read().size(); i++) {
        values.put(reference.read().get(i), key == null ? null : key.get(i));
      }
    }
  }
}
