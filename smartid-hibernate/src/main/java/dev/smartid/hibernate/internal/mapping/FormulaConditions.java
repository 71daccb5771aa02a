package dev.smartid.hibernate.internal.mapping;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.support.SqlText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Formula;
import org.hibernate.mapping.JoinedSubclass;
import org.hibernate.mapping.ManyToOne;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.RootClass;
import org.hibernate.mapping.Selectable;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.UnionSubclass;
import org.hibernate.mapping.Value;
import org.hibernate.query.sqm.function.SqmFunctionRegistry;
import org.jspecify.annotations.Nullable;

/**
 * Hides trashed rows from the subqueries of {@code @Formula} and {@code @JoinFormula}, by adding a
 * condition to their where clauses. A formula that names {@code smartid_trashed} is left as it is.
 */
final class FormulaConditions {

  private static final String ENTITY = "smartid_e";

  /** By a table's bare name, the entities whose real delete would have removed its row. */
  private final Map<String, List<Dependence>> dependences = new HashMap<>();

  private final InFlightMetadataCollector metadata;
  private final Faults faults;

  /**
   * A row that is gone once an entity is.
   *
   * @param columns the row's columns that have the entity's key, or none if it has the mark itself
   */
  private record Dependence(
      Table table, PersistentClass entity, List<Column> columns, List<Column> referenced) {}

  FormulaConditions(InFlightMetadataCollector metadata, Faults faults) {
    this.metadata = metadata;
    this.faults = faults;
    for (PersistentClass entity : metadata.getEntityBindings()) {
      if (entity instanceof RootClass || entity instanceof UnionSubclass) {
        add(entity.getTable(), entity, List.of(), null);
      } else if (entity instanceof JoinedSubclass) {
        add(entity.getTable(), entity, entity.getKey().getColumns(), null);
      }
      entity
          .getJoins()
          .forEach(join -> add(join.getTable(), entity, join.getKey().getColumns(), null));
    }
    for (Collection collection : metadata.getCollectionBindings()) {
      if (!collection.isInverse() && !collection.isOneToMany()) {
        Table table = collection.getCollectionTable();
        add(
            table,
            collection.getOwner(),
            collection.getKey().getColumns(),
            collection.getReferencedPropertyName());
        if (collection.getElement() instanceof ManyToOne member) {
          add(
              table,
              BootModel.targetOf(member),
              member.getColumns(),
              member.getReferencedPropertyName());
        }
      }
    }
  }

  /** Rewrites the formulas of a field. */
  void addTo(String path, Value value) {
    for (Selectable selectable : value.getSelectables()) {
      if (selectable instanceof Formula formula
          && !formula.getFormula().toLowerCase(Locale.ROOT).contains(HiddenColumns.MARK)) {
        formula.setFormula(withConditions(path, formula.getFormula()));
      }
    }
  }

  private void add(
      Table table,
      @Nullable PersistentClass entity,
      List<Column> columns,
      @Nullable String property) {
    if (entity != null && BootModel.hasTrash(entity)) {
      Value referenced =
          property == null
              ? entity.getIdentifier()
              : entity.getReferencedProperty(property).getValue();
      dependences
          .computeIfAbsent(SqlColumn.bare(table.getName()), absent -> new ArrayList<>())
          .add(new Dependence(table, entity, columns, referenced.getColumns()));
    }
  }

  private String withConditions(String path, String sql) {
    Map<Integer, String> insertions = new TreeMap<>(Comparator.reverseOrder());
    for (SqlText.Select query : new SqlText(sql).selects()) {
      List<String> conditions = new ArrayList<>();
      for (SqlText.TableUse table : query.tables) {
        List<String> own = conditionsOn(table);
        faults.addIf(
            table.optional && !own.isEmpty(),
            path,
            "has a formula with an outer or nested join of %s, which would see trashed rows. Add '%s' to the condition of that join."
                .formatted(table.name.text(), String.join(" and ", own)));
        faults.addIf(
            own.stream().anyMatch(this::isMisread),
            path,
            "has a formula that would see trashed rows of %s, and Hibernate cannot take the quoted names in '%s'. Give the table an alias, or add a condition on %s yourself."
                .formatted(table.name.text(), String.join(" and ", own), HiddenColumns.MARK));
        conditions.addAll(own);
      }
      if (!conditions.isEmpty()) {
        String all = String.join(" and ", conditions);
        if (query.where >= 0) {
          insertions.put(query.where, " " + all + " and (");
        }
        insertions.put(query.end, query.where >= 0 ? ")" : " where " + all);
      }
    }
    StringBuilder result = new StringBuilder(sql);
    insertions.forEach(result::insert);
    return result.toString();
  }

  /**
   * Whether Hibernate would take a name in a condition for a column of the formula's own entity.
   */
  private boolean isMisread(String condition) {
    String template =
        HibernateVersions.templateOf(
            condition,
            metadata.getDatabase().getDialect(),
            metadata.getTypeConfiguration(),
            new SqmFunctionRegistry());
    return SqlColumn.expressionOf(template).contains(SqlColumn.ALIAS);
  }

  private List<String> conditionsOn(SqlText.TableUse use) {
    String name = SqlText.unqualified(use.name.text());
    String qualifier = use.name.text().substring(0, use.name.text().length() - name.length());
    return dependences.getOrDefault(SqlColumn.bare(name), List.of()).stream()
        .filter(row -> isInSchema(row.table, qualifier))
        .flatMap(
            row ->
                row.columns.isEmpty()
                    ? Stream.of(use.alias + "." + HiddenColumns.MARK + " = 0")
                    : markedTablesOf(row.entity)
                        .map(table -> isNotTrashedIn(table, qualifier, row, use.alias)))
        .distinct()
        .toList();
  }

  private static boolean isInSchema(Table table, String qualifier) {
    return table.getSchema() == null
        || !qualifier.endsWith(".")
        || SqlColumn.bare("." + qualifier).endsWith(SqlColumn.bare("." + table.getSchema() + "."));
  }

  private static Stream<Table> markedTablesOf(PersistentClass entity) {
    return entity.getRootClass().getSubclassClosure().stream()
        .filter(type -> type instanceof RootClass || type instanceof UnionSubclass)
        .map(PersistentClass::getTable)
        .filter(Table::isPhysicalTable)
        .distinct();
  }

  private static String isNotTrashedIn(
      Table table, String qualifier, Dependence row, String alias) {
    String same =
        IntStream.range(0, row.columns.size())
            .mapToObj(
                i ->
                    ENTITY
                        + "."
                        + row.referenced.get(i).getQuotedName()
                        + " = "
                        + alias
                        + "."
                        + row.columns.get(i).getQuotedName())
            .collect(joining(" and "));
    return "not exists (select 1 from %s%s %s where %s and %3$s.%s <> 0)"
        .formatted(
            table.getSchema() == null ? qualifier : table.getQuotedSchema() + ".",
            table.getQuotedName(),
            ENTITY,
            same,
            HiddenColumns.MARK);
  }
}
