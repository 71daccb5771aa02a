package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.orm.Filters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.EntityDiscriminatorMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.SingleTableEntityPersister;
import org.hibernate.spi.NavigablePath;
import org.hibernate.sql.ast.tree.from.NamedTableReference;
import org.hibernate.sql.ast.tree.from.StandardTableGroup;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.from.TableReference;
import org.hibernate.sql.ast.tree.predicate.FilterPredicate;
import org.hibernate.sql.ast.tree.predicate.GroupedPredicate;
import org.hibernate.sql.ast.tree.predicate.Predicate;
import org.hibernate.sql.ast.tree.select.QuerySpec;
import org.hibernate.sql.exec.spi.JdbcOperation;
import org.hibernate.sql.exec.spi.JdbcParameterBinder;
import org.jspecify.annotations.Nullable;

/**
 * Tests rows of one entity class against enabled filters. Hibernate writes the condition and binds
 * its parameters. A load or a query would not do, as it also hides trashed rows and those outside
 * an {@code @SQLRestriction}, and cannot tell a hidden row from a missing one.
 */
public final class FilterCondition {
  private static final String ALIAS = "smartid_f";

  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final EntityPersister entity;
  private final SmartType type;

  /** The key in each table of the class, its own table first. */
  private final List<KeyColumns> tables = new ArrayList<>();

  private final Map<Integer, Set<String>> columns = new HashMap<>();
  private final @Nullable Sql condition;

  /**
   * Creates the condition.
   *
   * @param filters asks Hibernate for the filters' predicates on a table group
   */
  FilterCondition(
      SmartModel model,
      SharedSessionContractImplementor session,
      EntityPersister entity,
      BiConsumer<Consumer<Predicate>, TableGroup> filters) {

    this.model = model;
    // A filter may read a variable of the application's connection, so no stand-in will do.
    this.session = session.getPersistenceContextInternal().getSession();
    this.entity = entity;
    this.type = model.requireType(entity);
    String own = EntityTables.ownTable(entity);
    tables.add(EntityTables.keyIn(entity, own));
    if (!EntityTables.isTablePerClass(entity)) {
      entity.visitConstraintOrderedTables(
          (table, keyColumns) -> {
            if (!table.equals(own)) {
              tables.add(EntityTables.keyIn(entity, table));
            }
          });
    }
    this.condition = render(filters);
  }

  /** Whether a table alias is one that this class gives. */
  public static boolean isItsAlias(String alias) {
    return alias.startsWith(ALIAS);
  }

  /** Whether no filter applies, so that every row passes. */
  public boolean isEmpty() {
    return condition == null;
  }

  /**
   * Says for each row whether it passes. Rows that the database does not show, or that are of
   * another class, are left out.
   */
  public Map<RowRef, Boolean> test(List<Object> keys, RowLock lock) {
    Map<RowRef, Boolean> passes = new HashMap<>();
    KeyColumns key = tables.get(0);
    SqlColumn discriminator = discriminator();
    for (List<Object> chunk : Sql.chunks(keys)) {
      Sql sql =
          select()
              .add(", " + key.list(alias(0)))
              .add(discriminator == null ? "" : ", " + discriminator.sql(alias(0)))
              .add(from(i -> new Sql(sourceOf(i))))
              .add(" where ")
              .add(key.in(alias(0), chunk))
              .add(model.database().clause(lock));
      Jdbc.lookUp(
          session,
          sql,
          row -> {
            if (discriminator == null
                || isOfClass(discriminator.read(row, 2 + key.size(), session))) {
              passes.put(
                  type.row(requireNonNull(type.key().read(row, 2, session))), row.getInt(1) == 1);
            }
          });
    }
    return passes;
  }

  /**
   * Whether a deleted row would pass, given the values that it had. False if the condition uses a
   * column whose value is not among them.
   */
  public boolean passes(RowRef row, Map<SqlColumn, @Nullable Object> values) {
    if (condition == null) {
      return true;
    }
    Set<String> words = new HashSet<>(List.of(SqlColumn.bare(condition.text()).split("\\W+")));
    List<Sql> sources = new ArrayList<>();
    for (int i = 0; i < tables.size(); i++) {
      Map<String, Sql.Parameter> known = new LinkedHashMap<>();
      KeyColumns key = tables.get(i);
      for (int k = 0; k < key.size(); k++) {
        known.put(key.names().get(k), key.parameters(row.key()).get(k));
      }
      Set<String> missing = new HashSet<>(columns.computeIfAbsent(i, this::columnsOf));
      missing.removeIf(name -> !words.containsAll(List.of(name.split("\\W+"))));
      missing.removeAll(SqlColumn.bareNames(key.names()));
      values.forEach(
          (column, value) -> {
            if ((tables.size() == 1 || column.table().equals(key.table()))
                && missing.remove(SqlColumn.bare(column.name()))) {
              known.put(column.name(), column.parameter(value));
            }
          });
      if (!missing.isEmpty()) {
        return false;
      }
      // The empty select gives each value the type and the collation of its column.
      sources.add(
          new Sql(
                  "(select %s from %s e where 1 = 0 union all select ?%s)"
                      .formatted(
                          String.join(", ", known.keySet()),
                          sourceOf(i),
                          ", ?".repeat(known.size() - 1)))
              .bind(List.copyOf(known.values())));
    }
    return Jdbc.number(session, select().add(from(sources::get))) == 1;
  }

  /**
   * Reads a table's column names from the database, as a filter may use a column that is not
   * mapped.
   */
  private Set<String> columnsOf(int table) {
    // The hidden columns may be invisible to the select.
    Set<String> names = new HashSet<>(List.of(HiddenColumns.MARK, HiddenColumns.COUNTER));
    Jdbc.describe(
        session,
        "select * from " + sourceOf(table) + " e where 1 = 0",
        result -> {
          for (int i = 1; i <= result.getColumnCount(); i++) {
            names.add(SqlColumn.bare(result.getColumnLabel(i)));
          }
        });
    return names;
  }

  private Sql select() {
    return condition == null
        ? new Sql("select 1")
        : new Sql("select case when ").add(condition).add(" then 1 else 0 end");
  }

  private Sql from(IntFunction<Sql> sources) {
    Sql sql = new Sql(" from ").add(sources.apply(0)).add(" " + alias(0));
    for (int i = 1; i < tables.size(); i++) {
      sql.add(" left join ")
          .add(sources.apply(i))
          .add(" " + alias(i) + " on " + tables.get(i).joins(alias(i), tables.get(0), alias(0)));
    }
    return sql;
  }

  private String sourceOf(int table) {
    return EntityTables.sourceOf(entity, tables.get(table).table());
  }

  /** The column that tells a subclass apart, where it has no table of its own. */
  private @Nullable SqlColumn discriminator() {
    return entity.getSuperMappingType() != null && entity instanceof SingleTableEntityPersister
        ? SqlColumn.of(type.persister().getDiscriminatorMapping())
        : null;
  }

  private boolean isOfClass(@Nullable Object discriminator) {
    EntityDiscriminatorMapping mapping = type.persister().getDiscriminatorMapping();
    return entity.isSubclassEntityName(
        mapping.resolveDiscriminatorValue(discriminator).getIndicatedEntity().getEntityName());
  }

  /**
   * Has Hibernate write {@code exists (select 1 where <filters>)}, or returns null if there are
   * none.
   */
  private @Nullable Sql render(BiConsumer<Consumer<Predicate>, TableGroup> filters) {
    QuerySpec query = new QuerySpec(true);
    filters.accept(
        predicate -> {
          if (predicate instanceof FilterPredicate filter) { // and no @SQLRestriction
            filter.getFragments().forEach(one -> query.applyPredicate(new GroupedPredicate(one)));
          }
        },
        tableGroup());
    if (query.getWhereClauseRestrictions() == null) {
      return null;
    }
    JdbcOperation subquery = Filters.selectOne(query, model.factory());
    Sql sql = new Sql("exists (" + subquery.getSqlString() + ")");
    for (JdbcParameterBinder binder : subquery.getParameterBinders()) {
      sql.add(
          "", (statement, position, options) -> Filters.bind(binder, statement, position, session));
    }
    return sql;
  }

  /** Tells Hibernate the alias of each table. */
  private TableGroup tableGroup() {
    List<String> names = tables.stream().map(KeyColumns::table).toList();
    return new StandardTableGroup(
        true,
        new NavigablePath(entity.getEntityName()),
        entity,
        null,
        new NamedTableReference(names.get(0), alias(0)),
        null,
        model.factory()) {
      @Override
      public TableReference getTableReference(NavigablePath path, String table, boolean resolve) {
        return new NamedTableReference(table, alias(Math.max(0, names.indexOf(table))));
      }
    };
  }

  private static String alias(int table) {
    return ALIAS + table;
  }
}
