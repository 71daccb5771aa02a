package dev.smartid.hibernate.internal.bulk;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.orm.SelectItems;
import dev.smartid.hibernate.internal.orm.SqlArguments;
import dev.smartid.hibernate.internal.orm.SqlFunctions;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.tree.AbstractSqmRestrictedDmlStatement;
import org.hibernate.query.sqm.tree.SqmCopyContext;
import org.hibernate.query.sqm.tree.SqmDeleteOrUpdateStatement;
import org.hibernate.query.sqm.tree.SqmStatement;
import org.hibernate.query.sqm.tree.SqmTypedNode;
import org.hibernate.query.sqm.tree.delete.SqmDeleteStatement;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.sql.ast.tree.SqlAstNode;
import org.hibernate.sql.ast.tree.expression.JdbcLiteral;
import org.hibernate.type.CustomType;

/**
 * Confines an update or delete to some rows, by a list of their keys.
 *
 * @param keys hands each key to its argument
 */
record KeyRestriction(
    Database database, EntityPersister target, int size, Consumer<Consumer<Object>> keys)
    implements SqlFunctions.Renderer {
  /**
   * A list of more keys than this is written as literals, as drivers limit the number of
   * parameters, and H2 uses no index for a list of them.
   */
  private static final int AS_PARAMETERS = 500;

  static KeyRestriction of(Database database, EntityPersister target, RowLog rows) {
    return new KeyRestriction(
        database,
        target,
        rows.size(),
        work -> rows.forEachBlock(block -> block.forEach(row -> work.accept(row.key()))));
  }

  /**
   * A copy of a statement that leaves all other rows alone. A delete loses its own condition, which
   * may depend on the composed children that have gone ahead.
   */
  SqmDeleteOrUpdateStatement<?> applyTo(SqmDeleteOrUpdateStatement<?> statement) {
    AbstractSqmRestrictedDmlStatement<?> copy =
        (AbstractSqmRestrictedDmlStatement<?>)
            ((SqmStatement<?>) statement).copy(SqmCopyContext.noParamCopyContext());
    if (copy instanceof SqmDeleteStatement<?>) {
      copy.setWhereClause(null);
    }
    List<SqmTypedNode<?>> columns = new ArrayList<>();
    target
        .getIdentifierMapping()
        .forEachSelectable(
            (index, column) ->
                columns.add(SelectItems.column(copy.getTarget(), column).getSelectableNode()));
    copy.applyPredicate(SqlFunctions.condition(columns, copy.nodeBuilder(), this));
    return (SqmDeleteOrUpdateStatement<?>) copy;
  }

  @Override
  public void render(
      SqlAppender sql, List<? extends SqlAstNode> columns, SqlAstTranslator<?> translator) {
    if (size == 0) {
      sql.appendSql("(1=0)");
      return;
    }
    String separator = "((";
    for (SqlAstNode column : columns) {
      sql.appendSql(separator);
      column.accept(translator);
      separator = ",";
    }

    boolean tuples = columns.size() > 1;
    EntityMappingType root = target.getRootEntityDescriptor();
    KeyColumns key = KeyColumns.of(root.getIdentifierMapping());
    sql.appendSql(
        ") in ("
            + (tuples
                ? database.beforeManyKeys(key, EntityTables.sourceOf(root, key.table()))
                : ""));
    boolean[] first = {true};
    keys.accept(
        one -> {
          sql.appendSql((first[0] ? "" : ",") + (tuples ? "(" : ""));
          first[0] = false;
          List<?> values = KeyColumns.valuesOf(one);
          for (int i = 0; i < values.size(); i++) {
            sql.appendSql(i == 0 ? "" : ",");
            valueOf(key.columns().get(i), values.get(i)).accept(translator);
          }
          sql.appendSql(tuples ? ")" : "");
        });
    sql.appendSql("))");
  }

  private SqlAstNode valueOf(SqlColumn column, Object value) {
    JdbcMapping mapping = KeyMapping.unwrap(column.mapping());
    // The database may read a timestamp literal in another time zone, and a UserType's literal
    // need not be escaped.
    if (size > AS_PARAMETERS
        && !(mapping instanceof CustomType<?>
            || value instanceof Instant
            || value instanceof LocalDateTime)) {
      return new JdbcLiteral<>(KeyMapping.fromKey(mapping, value), mapping);
    }
    return SqlArguments.parameter(
        mapping,
        (statement, position, bindings, session) ->
            column.parameter(value).bind(statement, position, session));
  }
}
