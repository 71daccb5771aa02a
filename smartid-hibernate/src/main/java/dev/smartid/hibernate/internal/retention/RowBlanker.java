package dev.smartid.hibernate.internal.retention;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.Catalog;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.hibernate.engine.internal.Versioning;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Column;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.SqlTypes;

/** Clears fields in one entity's rows. */
final class RowBlanker {
  private static final String PLACEHOLDER = "redacted-";
  private static final int PLACEHOLDER_LENGTH = 32;

  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final RowRef row;
  private final EntityPersister entity;

  /** By path, the attributes that have no others inside. */
  private final Map<String, AttributeMapping> leaves = new TreeMap<>();

  private final Map<String, AttributeMapping> chosen = new TreeMap<>();
  private final Set<String> paths = new LinkedHashSet<>();

  /** Takes the row's own class. */
  RowBlanker(
      SmartModel model,
      SharedSessionContractImplementor session,
      RowRef row,
      EntityPersister entity) {
    this.model = model;
    this.session = session;
    this.row = row;
    this.entity = entity;
    entity.forEachAttributeMapping(
        attribute -> {
          if (attribute.getPropertyAccess().getGetter().getMember()
              != null) { // or Hibernate has added it
            collect(attribute.getAttributeName(), attribute);
          }
        });
  }

  /**
   * Chooses a field, with those that map the same columns. Returns its name as the class spells it,
   * if it has the field.
   */
  Optional<String> choose(String field) {
    for (String whole : leaves.keySet()) {
      if (field.regionMatches(true, 0, whole + ".", 0, whole.length() + 1)) {
        throw refusal(field, "only all of '%s' can be cleared. Name that.".formatted(whole));
      }
    }
    Optional<String> named =
        Stream.of(false, true)
            .flatMap(
                anyCase ->
                    leaves.keySet().stream()
                        .filter(
                            path ->
                                (path + ".")
                                    .regionMatches(anyCase, 0, field + ".", 0, field.length() + 1)))
            .map(path -> path.substring(0, field.length()))
            .findFirst();
    named.ifPresent(
        name -> {
          paths.add(name);
          leaves.forEach(
              (path, attribute) -> {
                if ((path + ".").startsWith(name + ".")) {
                  chosen.put(path, attribute);
                }
              });
        });
    Set<String> columns = chosen.values().stream().flatMap(this::placesOf).collect(toSet());
    leaves.forEach(
        (path, attribute) -> {
          if (placesOf(attribute).anyMatch(columns::contains)
              && chosen.putIfAbsent(path, attribute) == null) {
            paths.add(path);
          }
        });
    return named;
  }

  /** The fields that will be cleared. */
  Set<String> paths() {
    return paths;
  }

  /** The fields that can be chosen, for a message. */
  String knownFields() {
    return String.join(", ", leaves.keySet());
  }

  /**
   * Clears the chosen fields of the locked row. If it is live, its lock number rises, so that no
   * copy loaded before writes them back.
   */
  void clear(RowState state) {
    Map<String, Map<String, Sql>> assignments = new LinkedHashMap<>();
    chosen.forEach(
        (path, attribute) -> {
          refuseFixed(path, attribute);
          if (attribute instanceof PluralAttributeMapping plural) {
            delete(KeyColumns.of(plural.getKeyDescriptor().getKeyPart()));
          } else if (attribute instanceof ToOneAttributeMapping toOne && toOne.hasJoinTable()) {
            delete(EntityTables.keyIn(entity, columnsOf(attribute).get(0).table()));
          } else {
            for (SqlColumn column : columnsOf(attribute)) {
              if (definitionOf(column).getGeneratedAs() == null) {
                assignments
                    .computeIfAbsent(tableOf(column), absent -> new LinkedHashMap<>())
                    .put(SqlColumn.bare(column.name()), assignment(path, attribute, column));
              }
            }
          }
        });
    SqlColumn lock = row.type().lock();
    if (lock != null && state.lock() != null && !state.isTrashed() && !chosen.isEmpty()) {
      assignments
          .computeIfAbsent(tableOf(lock), absent -> new LinkedHashMap<>())
          .put(
              lock.name(),
              new Sql(lock.name())
                  .add(
                      " = ?",
                      lock.parameter(
                          Versioning.increment(
                              state.lock(), entity.getVersionMapping(), session))));
    }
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
  }

  private void delete(KeyColumns owner) {
    Jdbc.update(
        session,
        new Sql("delete from " + owner.table() + " where ").add(owner.in("", List.of(row.key()))));
  }

  private Sql assignment(String path, AttributeMapping attribute, SqlColumn column) {
    boolean nullable =
        !attribute.getPropertyAccess().getGetter().getReturnTypeClass().isPrimitive()
            && (attribute.getAttributeMetadata().isNullable()
                || attribute instanceof EmbeddableValuedModelPart)
            && new Catalog(model, session)
                .nullableColumns(tableOf(column))
                .contains(SqlColumn.bare(column.name()));
    return nullable
        ? new Sql(column.name() + " = null")
        : new Sql(column.name())
            .add(
                " = ?",
                column.parameter(
                    column.mapping().convertToRelationalValue(blankOf(path, attribute, column))));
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
        : columnsOf(attribute).isEmpty()) {
      throw refusal(
          path,
          "this entity's own columns do not store it. Redact the fields or entities that it comes from.");
    }
    Association association = model.associationOf(attribute);
    SmartType type = row.type();
    if ((association != null
            && !attribute.isPluralAttributeMapping()
            && type.declaration().ends().stream()
                .anyMatch(end -> type.declaration().holds(end, path, association.target().name())))
        || (type.declaration().isTagLink() && !path.equals("data"))
        || columnsOf(attribute).stream()
            .anyMatch(
                column ->
                    Stream.concat(
                            EntityTables.keyIn(entity, tableOf(column)).columns().stream(),
                            Stream.of(type.lock(), type.tenant()))
                        .anyMatch(
                            fixed -> fixed != null && placeOf(fixed).equals(placeOf(column))))) {
      throw refusal(
          path, "it is part of the id, the tenant or the lock number. Erase the entity instead.");
    }
  }

  private SmartIdException refusal(String path, String why) {
    return new SmartIdException("Cannot redact '%s' of %s: %s".formatted(path, row, why));
  }

  private void collect(String path, AttributeMapping attribute) {
    if (attribute instanceof EmbeddableValuedModelPart embedded
        && embedded.getEmbeddableTypeDescriptor().getAggregateMapping() == null) {
      embedded
          .getEmbeddableTypeDescriptor()
          .forEachAttributeMapping(inner -> collect(path + "." + inner.getAttributeName(), inner));
    } else {
      leaves.put(path, attribute);
    }
  }

  private static List<SqlColumn> columnsOf(AttributeMapping attribute) {
    if (attribute instanceof EmbeddableValuedModelPart whole) {
      return List.of(SqlColumn.of(whole.getEmbeddableTypeDescriptor().getAggregateMapping()));
    }
    if (attribute instanceof ToOneAttributeMapping toOne) {
      return toOne.getSideNature() == ForeignKeyDescriptor.Nature.KEY
          ? KeyColumns.of(toOne.getForeignKeyDescriptor().getKeyPart()).columns()
          : List.of();
    }
    return attribute instanceof BasicValuedModelPart basic && !basic.isFormula()
        ? List.of(SqlColumn.of(basic))
        : List.of();
  }

  private Stream<String> placesOf(AttributeMapping attribute) {
    return columnsOf(attribute).stream().map(this::placeOf);
  }

  private String placeOf(SqlColumn column) {
    return tableOf(column) + " " + SqlColumn.bare(column.name());
  }

  private String tableOf(SqlColumn column) {
    return EntityTables.isTablePerClass(entity) ? EntityTables.ownTable(entity) : column.table();
  }

  private Column definitionOf(SqlColumn column) {
    return model.tables().get(tableOf(column)).getColumns().stream()
        .filter(mapped -> SqlColumn.bare(mapped.getName()).equals(SqlColumn.bare(column.name())))
        .findFirst()
        .orElseThrow();
  }
}
