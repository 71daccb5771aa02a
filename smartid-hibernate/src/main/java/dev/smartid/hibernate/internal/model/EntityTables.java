package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.persister.entity.EntityPersister;

/** The tables that an entity hierarchy spreads over. */
public final class EntityTables {
  private EntityTables() {}

  /** The key column of each table of a hierarchy with a one-column key, by table name. */
  public static Map<String, SqlColumn> keysOf(EntityMappingType entity) {
    JdbcMapping mapping = SqlColumn.onlyOf(entity.getIdentifierMapping()).mapping();
    Map<String, SqlColumn> keys = new LinkedHashMap<>();
    for (EntityPersister member : classesOf(entity.getRootEntityDescriptor())) {
      member.visitConstraintOrderedTables(
          (table, columns) ->
              columns
                  .get()
                  .accept(
                      (index, column) ->
                          keys.put(
                              table,
                              new SqlColumn(table, column.getSelectionExpression(), mapping))));
    }
    return keys;
  }

  /** The root and every subclass, each before its own subclasses. */
  public static List<EntityPersister> classesOf(EntityMappingType root) {
    return Stream.concat(Stream.of(root), root.getSubMappingTypes().stream())
        .map(EntityMappingType::getEntityPersister)
        .distinct()
        .sorted(
            Comparator.comparingInt(EntityTables::depth)
                .thenComparing(EntityMappingType::getEntityName))
        .toList();
  }

  private static int depth(EntityMappingType entity) {
    return entity.getSuperMappingType() == null ? 0 : 1 + depth(entity.getSuperMappingType());
  }
}
