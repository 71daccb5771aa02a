package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Attributes;
import dev.smartid.hibernate.internal.orm.VersionValues;
import dev.smartid.hibernate.internal.schema.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Column;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Clears fields in one entity's rows. */
final class RowBlanker {
  private static final String PLACEHOLDER = "redacted-";
  private static final int PLACEHOLDER_LENGTH = 32;

  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final RowRef row;
  private final EntityPersister entity;

  private final RedactedFields fields;

  /** Takes the fields of the row's own class. */
  RowBlanker(
      SmartModel model,
      SharedSessionContractImplementor session,
      RowRef row,
      RedactedFields fields) {
    this.model = model;
    this.session = session;
    this.row = row;
    this.entity = fields.entity();
    this.fields = fields;
  }

  /**
   * Chooses a field as {@link RedactedFields#choose} does, but no part of a column or collection.
   */
  Optional<String> choose(String field) {
    for (String whole : fields.known()) {
      if (field.regionMatches(true, 0, whole + ".", 0, whole.length() + 1)) {
        throw refusal(field, "only all of '%s' can be cleared. Name that.".formatted(whole));
      }
    }
    return fields.choose(field);
  }

  /** Refuses the chosen fields that no redaction may clear. It needs no row. */
  void checkChosen() {
    fields.chosen().forEach(this::refuseFixed);
  }

  /**
   * Clears the chosen fields of the locked row. If it is live, its @Version value rises, so that no
   * copy loaded before writes them back.
   */
  void clear(RowState state) {
    Map<String, Map<String, Sql>> assignments = new LinkedHashMap<>();
    List<Runnable> checks = new ArrayList<>();
    fields
        .chosen()
        .forEach(
            (path, attribute) -> {
              if (attribute instanceof PluralAttributeMapping plural) {
                delete(EntityTables.ownerKeyOf(plural), model.restrictionOf(plural));
              } else if (Attributes.isToOneWithJoinTable(attribute)) {
                delete(
                    EntityTables.keyIn(entity, EntityTables.columnsOf(attribute).get(0).table()),
                    null);
              } else {
                for (SqlColumn column : EntityTables.columnsOf(attribute)) {
                  if (!fields.isGenerated(column)) {
                    Object blank =
                        isNullable(attribute, column) ? null : blankOf(path, attribute, column);
                    assignments
                        .computeIfAbsent(fields.tableOf(column), absent -> new LinkedHashMap<>())
                        .put(
                            SqlColumn.bare(column.name()),
                            new Sql(column.name() + " = ").add(valueOf(attribute, column, blank)));
                    checks.add(
                        checkOf(
                            path,
                            attribute instanceof BasicValuedModelPart basic
                                ? SqlColumn.readExpressionOf(basic)
                                : column,
                            blank));
                  }
                }
              }
            });
    SqlColumn lock = row.type().lock();
    if (lock != null && state.lock() != null && !state.isTrashed() && !fields.chosen().isEmpty()) {
      assignments
          .computeIfAbsent(fields.tableOf(lock), absent -> new LinkedHashMap<>())
          .put(
              lock.name(),
              new Sql(lock.name())
                  .add(" = ?", lock.parameter(VersionValues.next(entity, state.lock(), session))));
    }
    // This tells a session that has loaded the entity before not to write it back.
    String home =
        EntityTables.isTablePerClass(entity)
            ? EntityTables.ownTable(entity)
            : row.type().key().table();
    assignments
        .computeIfAbsent(home, absent -> new LinkedHashMap<>())
        .put(
            HiddenColumns.COUNTER,
            new Sql(
                HiddenColumns.COUNTER
                    + " = "
                    + HiddenColumns.COUNTER
                    + " + "
                    + HiddenColumns.ONE_REDACTION));
    assignments.forEach(
        (table, own) -> {
          Sql update = new Sql("update " + table);
          String joiner = " set ";
          for (Sql assignment : own.values()) {
            update.add(joiner).add(assignment);
            joiner = ", ";
          }
          Jdbc.update(
              session,
              update
                  .add(" where ")
                  .add(EntityTables.keyIn(entity, table).in("", List.of(row.key()))));
        });
    checks.forEach(Runnable::run);
  }

  /** Another collection may have the rows that a restriction leaves out. */
  private void delete(KeyColumns owner, @Nullable String restriction) {
    Sql rows =
        new Sql(" from " + owner.table() + " where ")
            .add(owner.in("", List.of(row.key())))
            .add(
                restriction == null ? "" : " and " + SqlColumn.qualify(restriction, owner.table()));
    Jdbc.update(session, new Sql("delete").add(rows));
    Jdbc.lookUp(
        session,
        new Sql("select 1").add(rows),
        left -> {
          throw SkippedWrites.failure("delete the rows of %s in %s".formatted(row, owner.table()));
        });
  }

  /** Reads a column before it is cleared, and returns the check that it has lost that value. */
  private Runnable checkOf(String path, SqlColumn column, @Nullable Object blank) {
    Set<String> before = valuesIn(column, blank);
    return () -> {
      if (!Collections.disjoint(before, valuesIn(column, blank))) {
        throw SkippedWrites.failure("clear '%s' of %s".formatted(path, row));
      }
    };
  }

  /** What the row has in a column, as text, unless that is blank. */
  private Set<String> valuesIn(SqlColumn column, @Nullable Object blank) {
    KeyColumns key = EntityTables.keyIn(entity, fields.tableOf(column));
    Sql sql =
        new Sql("select " + column.sql(key.table()) + " from " + key.table() + " where ")
            .add(key.in("", List.of(row.key())));
    if (blank != null && !(blank instanceof String)) {
      sql.add(" and " + column.sql(key.table()) + " <> ?", parameterFor(column, blank));
    }
    Set<String> values = new HashSet<>();
    Jdbc.lookUp(
        session, sql, result -> Optional.ofNullable(result.getString(1)).ifPresent(values::add));
    values.removeIf(value -> value.isEmpty() || value.equals(blank));
    return values;
  }

  /** A {@code @ColumnTransformer} applies, or the field could no longer be read. */
  private static Sql valueOf(AttributeMapping attribute, SqlColumn column, @Nullable Object value) {
    return value == null
        ? new Sql("null")
        : new Sql("")
            .add(
                attribute instanceof BasicValuedModelPart basic ? basic.getWriteExpression() : "?",
                parameterFor(column, value));
  }

  private static Sql.Parameter parameterFor(SqlColumn column, Object value) {
    return column.parameter(column.mapping().convertToRelationalValue(value));
  }

  private boolean isNullable(AttributeMapping attribute, SqlColumn column) {
    return !attribute.getPropertyAccess().getGetter().getReturnTypeClass().isPrimitive()
        && (attribute.getAttributeMetadata().isNullable()
            || attribute instanceof EmbeddableValuedModelPart)
        && new Catalog(model, session)
            .nullableColumns(fields.tableOf(column))
            .contains(SqlColumn.bare(column.name()));
  }

  /** Text becomes random, as a unique index may cover it, unless it must be JSON. */
  private Object blankOf(String path, AttributeMapping attribute, SqlColumn column) {
    Class<?> type = attribute.getJavaType().getJavaTypeClass();
    if (type == String.class
        && (row.type().declaration().isTagLink()
            || column.mapping().getJdbcType().getDefaultSqlTypeCode() == SqlTypes.JSON)) {
      return "{}";
    }
    if (type == String.class) {
      String random = UUID.randomUUID().toString().replace("-", "");
      long length =
          Objects.requireNonNullElse(definitionOf(column).getLength(), (long) PLACEHOLDER_LENGTH);
      return (length < PLACEHOLDER_LENGTH ? random : PLACEHOLDER + random)
          .substring(0, (int) Math.min(length, PLACEHOLDER_LENGTH));
    }
    if (type == Boolean.class) {
      return false;
    }
    if (Number.class.isAssignableFrom(type)) {
      return attribute.getJavaType().fromString("0");
    }
    throw refusal(
        path,
        "it cannot be null, and a %s has no blank value. Make it optional, or erase the entity."
            .formatted(type.getSimpleName()));
  }

  private void refuseFixed(String path, AttributeMapping attribute) {
    if (attribute instanceof PluralAttributeMapping plural
        ? plural.getCollectionDescriptor().isInverse()
            || plural.getCollectionDescriptor().isOneToMany()
        : EntityTables.columnsOf(attribute).isEmpty()) {
      throw refusal(
          path,
          "this entity's own columns do not store it. Redact the fields or entities that it comes from.");
    }
    for (SqlColumn column : EntityTables.columnsOf(attribute)) {
      if (fields.isGenerated(column) && !fields.followsChosen(column)) {
        throw refusal(path, "the database computes it. Redact the fields that it comes from.");
      }
    }
    Association association = model.associationOf(attribute);
    SmartType type = row.type();
    if ((association != null
            && !attribute.isPluralAttributeMapping()
            && type.declaration().ends().stream()
                .anyMatch(end -> type.declaration().holds(end, path, association.target().name())))
        || (type.declaration().isTagLink() && !path.equals("data"))
        || EntityTables.columnsOf(attribute).stream()
            .anyMatch(
                column ->
                    Stream.concat(
                            EntityTables.keyIn(entity, fields.tableOf(column)).columns().stream(),
                            Stream.of(type.lock(), type.tenant()))
                        .anyMatch(
                            fixed ->
                                fixed != null
                                    && fields.placeOf(fixed).equals(fields.placeOf(column))))) {
      throw refusal(
          path,
          "it is part of the id, the tenant or the @Version value. Erase the entity instead.");
    }
  }

  private SmartIdException refusal(String path, String why) {
    return new SmartIdException("Cannot redact '%s' of %s: %s".formatted(path, row, why));
  }

  private Column definitionOf(SqlColumn column) {
    return model.tables().get(fields.tableOf(column)).getColumns().stream()
        .filter(mapped -> SqlColumn.bare(mapped.getName()).equals(SqlColumn.bare(column.name())))
        .findFirst()
        .orElseThrow();
  }
}
