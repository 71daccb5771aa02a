package dev.smartid.hibernate.internal.bulk;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.SelectItems;
import dev.smartid.hibernate.internal.orm.SqlArguments;
import dev.smartid.hibernate.internal.orm.SqlFunctions;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.tree.SqmCopyContext;
import org.hibernate.query.sqm.tree.SqmTypedNode;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.sql.ast.tree.SqlAstNode;
import org.hibernate.sql.ast.tree.expression.JdbcLiteral;

/** Confines an update to some rows, by a list of their keys. */
record KeyRestriction(Database database, SmartType type, EntityPersister target, RowLog rows)
    implements SqlFunctions.Renderer {
  /**
   * A list of more keys than this is written as literals, as drivers limit the number of
   * parameters, and H2 uses no index for a list of them.
   */
  private static final int AS_PARAMETERS = 500;

  /** A copy of a statement that leaves all other rows alone. */
  SqmUpdateStatement<?> applyTo(SqmUpdateStatement<?> statement) {
    SqmUpdateStatement<?> copy = statement.copy(SqmCopyContext.noParamCopyContext());

    List<SqmTypedNode<?>> columns = new ArrayList<>();
    target
        .getIdentifierMapping()
        .forEachSelectable(
            (index, column) ->
                columns.add(SelectItems.column(copy.getTarget(), column).getSelectableNode()));
    copy.applyPredicate(SqlFunctions.condition(columns, copy.nodeBuilder(), this));
    return copy;
  }

  @Override
  public void render(
      SqlAppender sql, List<? extends SqlAstNode> columns, SqlAstTranslator<?> translator) {
    if (rows.size() == 0) {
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
    sql.appendSql(") in (" + (tuples ? database.beforeManyKeys(type.key(), type.source()) : ""));
    boolean[] first = {true};
    rows.forEachBlock(
        block -> {
          for (RowRef row : block) {
            sql.appendSql((first[0] ? "" : ",") + (tuples ? "(" : ""));
            first[0] = false;
            List<?> values = KeyColumns.valuesOf(row.key());
            for (int i = 0; i < values.size(); i++) {
              sql.appendSql(i == 0 ? "" : ",");
              valueOf(type.key().columns().get(i), values.get(i)).accept(translator);
            }
            sql.appendSql(tuples ? ")" : "");
          }
        });
    sql.appendSql("))");
  }

  private SqlAstNode valueOf(SqlColumn column, Object value) {
    // The database may read a timestamp literal in another time zone.
    if (rows.size() > AS_PARAMETERS
        && !(value instanceof Instant || value instanceof LocalDateTime)) {
      return new JdbcLiteral<>(value, column.mapping());
    }
    return SqlArguments.parameter(
        column.mapping(),
        (statement, position, bindings, session) ->
            column.parameter(value).bind(statement, position, session));
  }
}
