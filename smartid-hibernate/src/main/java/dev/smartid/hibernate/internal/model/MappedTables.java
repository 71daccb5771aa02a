package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.ForeignKey;
import org.hibernate.mapping.Table;

/** The tables of a persistence unit as its mapping defines them, whatever the database has. */
public final class MappedTables {
  private final SessionFactoryImplementor factory;
  private final Map<String, Table> byName = new HashMap<>();

  MappedTables(SessionFactoryImplementor factory, Metadata metadata) {
    this.factory = factory;
    for (Table table : metadata.collectTableMappings()) {
      byName.put(table.getQualifiedName(factory.getSqlStringGenerationContext()), table);
    }
  }

  /** The definition of a table, by the name that SQL has for it. */
  public Table get(String name) {
    return requireNonNull(byName.get(name), name);
  }

  /**
   * The catalog, schema and name of a table. A table that is not in the mapping must be the
   * library's own.
   */
  public QualifiedTableName qualifiedName(String name) {
    Table table = byName.get(name);
    return table != null
        ? table.getQualifiedTableName()
        : new QualifiedTableName(
            null, null, Identifier.toIdentifier(name.substring(name.lastIndexOf('.') + 1)));
  }

  /** The qualified SQL name of one of the library's own tables. */
  public String ownName(String name) {
    return ownName(factory, name);
  }

  /** The qualified SQL name of one of the library's own tables, for a caller that has no model. */
  public static String ownName(SessionFactoryImplementor factory, String name) {
    return factory
        .getSqlStringGenerationContext()
        .format(new QualifiedTableName(null, null, Identifier.toIdentifier(name)));
  }

  /** The library's tables, except those of its own smart entities. */
  public List<String> ownNames() {
    return byName.keySet().stream()
        .filter(name -> isOwn(get(name)) && !hasMark(name))
        .sorted()
        .toList();
  }

  /** Whether a table is the library's, or its Spring module's. */
  public static boolean isOwn(Table table) {
    return table.getName().startsWith("smartid_");
  }

  /** Every table of the mapping, by the name that SQL has for it. */
  public List<String> names() {
    return byName.entrySet().stream()
        .filter(table -> !table.getValue().isSubselect())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether the mapping gives a table the column {@code smartid_trashed}. */
  public boolean hasMark(String table) {
    return get(table).getColumns().stream()
        .anyMatch(column -> column.getName().equals(HiddenColumns.MARK));
  }

  /** The foreign keys that the mapping gives a table, which are none if it is not mapped. */
  Collection<ForeignKey> foreignKeysOf(String table) {
    return byName.containsKey(table) ? get(table).getForeignKeys().values() : List.of();
  }

  /** The columns of a table, other than its key, that foreign keys target. */
  public List<List<String>> referencedColumnsOf(String table) {
    return byName.values().stream()
        .flatMap(other -> other.getForeignKeys().values().stream())
        .filter(key -> get(table).equals(key.getReferencedTable()))
        .map(key -> key.getReferencedColumns().stream().map(Column::getName).toList())
        .toList();
  }
}
