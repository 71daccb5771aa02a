package dev.smartid.envers.internal;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.bridge.EnversBridge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.JoinedSubclassEntityPersister;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Where the audit rows of one entity class or collection are: their tables, and the SQL for each
 * column. Both audit strategies write the same rows, so the columns that end a row are not needed.
 */
final class AuditSource implements EnversBridge.Columns {
  private final EnversBridge bridge;
  private final EnversMapping envers;
  private final EntityPersister audit;
  private final Map<String, List<String>> keys;
  private final List<Column> columns = new ArrayList<>();

  /** The tables to select from. The first has the key, and the alias of each is its position. */
  private final List<String> tables = new ArrayList<>();

  private final String condition;

  private record Column(String attribute, String name, String sql) {}

  AuditSource(EnversBridge bridge, EnversMapping envers, EntityPersister audit) {
    this.bridge = bridge;
    this.envers = envers;
    this.audit = audit;
    this.keys = EnversBridge.tablesOf(audit);
    tables.add(tableOf(isTablePerClass() ? audit : audit.getRootEntityDescriptor()));
    ((EmbeddableValuedModelPart) audit.getIdentifierMapping())
        .getEmbeddableTypeDescriptor()
        .forEachAttributeMapping(attribute -> add(attribute, true));
    audit.forEachAttributeMapping(
        attribute -> {
          // Envers creates the column of a read-only attribute, and leaves it empty.
          if (attribute.getAttributeMetadata().isInsertable()) {
            add(attribute, false);
          }
        });
    this.condition = classCondition();
  }

  @Override
  public @Nullable String find(String path, String column) {
    List<String> names = List.of(bare(column), bare(bridge.physicalNameOf(column)));
    String attribute = path.replace('.', '_');
    return columns.stream()
        .filter(copy -> names.contains(copy.name))
        .min(Comparator.comparing(copy -> !copy.attribute.startsWith(attribute)))
        .map(Column::sql)
        .orElse(null);
  }

  /** The SQL for the copies of some key columns. */
  List<String> findKey(List<String> names) {
    List<String> key = new ArrayList<>();
    for (String name : names) {
      String copy = find("", name);
      if (copy == null) {
        throw new SmartIdException(
            "Cannot import %s: Envers maps no copy of the key column %s there. Give the columns of the audit table the names that the audited table has."
                .formatted(table(), name));
      }
      key.add(copy);
    }
    return key;
  }

  String revision() {
    return sqlOf(envers.revisionAttribute());
  }

  String revisionType() {
    return sqlOf(envers.revisionTypeAttribute());
  }

  /** The table that has the key, under the alias {@code t0}. Other classes may share it. */
  String table() {
    return tables.get(0);
  }

  /** A {@code from .. where ..} that further conditions can follow. */
  String from() {
    StringBuilder from = new StringBuilder(" from " + table() + " t0");
    for (int i = 1; i < tables.size(); i++) {
      List<String> own = keyIn(tables.get(i));
      from.append(" left join " + tables.get(i) + " t" + i);
      for (int part = 0; part < own.size(); part++) {
        from.append(part == 0 ? " on " : " and ")
            .append("t" + i + "." + own.get(part) + " = t0." + keyIn(table()).get(part));
      }
    }
    return from + " where " + condition;
  }

  private void add(AttributeMapping attribute, boolean inKey) {
    attribute.forEachSelectable(
        (index, column) -> {
          if (!column.isFormula()) {
            String alias =
                inKey || isTablePerClass() ? "t0" : aliasOf(column.getContainingTableExpression());
            String name = column.getSelectionExpression();
            columns.add(new Column(attribute.getAttributeName(), bare(name), alias + "." + name));
          }
        });
  }

  /** What tells the rows of this class from those of its subclasses and siblings. */
  private String classCondition() {
    if (isTablePerClass() || !audit.getRootEntityDescriptor().hasSubclasses()) {
      return "1 = 1";
    }
    if (audit instanceof JoinedSubclassEntityPersister) {
      StringBuilder tests = new StringBuilder(firstKeyColumnOf(audit) + " is not null");
      for (EntityMappingType subclass : audit.getSubMappingTypes()) {
        if (!subclass.equals(audit)) {
          tests.append(" and " + firstKeyColumnOf(subclass) + " is null");
        }
      }
      return tests.toString();
    }
    String discriminator = EnversBridge.sqlOf(audit.getDiscriminatorMapping(), "t0");
    String value = audit.getDiscriminatorSQLValue();
    return discriminator + (value.equals("null") ? " is null" : " = " + value);
  }

  private String firstKeyColumnOf(EntityMappingType entity) {
    return aliasOf(tableOf(entity)) + "." + keyIn(tableOf(entity)).get(0);
  }

  private String aliasOf(String table) {
    if (!tables.contains(table)) {
      tables.add(table);
    }
    return "t" + tables.indexOf(table);
  }

  private List<String> keyIn(String table) {
    return requireNonNull(keys.get(table), table);
  }

  private String sqlOf(String attribute) {
    return columns.stream()
        .filter(column -> column.attribute.equals(attribute))
        .findFirst()
        .orElseThrow()
        .sql;
  }

  private boolean isTablePerClass() {
    return audit instanceof UnionSubclassEntityPersister;
  }

  private static String tableOf(EntityMappingType entity) {
    return entity.getMappedTableDetails().getTableName();
  }

  private static String bare(String name) {
    return name.replaceAll("[\"`]", "").toLowerCase(Locale.ROOT);
  }
}
