package dev.smartid.hibernate.internal.orm;

import java.lang.reflect.Method;
import java.util.function.Function;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.JdbcMappingContainer;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.metamodel.mapping.ValuedModelPart;
import org.hibernate.query.sqm.mutation.internal.ExpressionDomainResultProducer;
import org.hibernate.query.sqm.mutation.internal.SelectableMappingExpressionConverter;
import org.hibernate.query.sqm.sql.SqmToSqlAstConverter;
import org.hibernate.query.sqm.tree.expression.SqmExpression;
import org.hibernate.query.sqm.tree.expression.SqmSelfRenderingExpression;
import org.hibernate.query.sqm.tree.from.SqmFrom;
import org.hibernate.query.sqm.tree.select.SqmQueryGroup;
import org.hibernate.query.sqm.tree.select.SqmQueryPart;
import org.hibernate.query.sqm.tree.select.SqmSelectableNode;
import org.hibernate.query.sqm.tree.select.SqmSelection;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.sql.ast.tree.SqlAstNode;
import org.hibernate.sql.ast.tree.expression.SelfRenderingExpression;
import org.hibernate.sql.ast.tree.expression.SqlTuple;
import org.hibernate.sql.ast.tree.expression.SqlTupleContainer;

/** Makes the parts of a select whose constructors and types differ between Hibernate versions. */
public final class SelectItems {
  private SelectItems() {}

  /**
   * Selects one column of a value as its assignment to an attribute would write it. So an entity
   * gives its foreign key, and is not loaded.
   *
   * @param index the place of the column among those of the attribute
   */
  public static SqmSelection<?> columnOf(
      SqmSelectableNode<?> value, ValuedModelPart attribute, int index, JdbcMapping type) {
    Function<SqmToSqlAstConverter, Object> translate =
        converter -> {
          SqlAstNode whole = (SqlAstNode) converter.visitWithInferredType(value, () -> attribute);
          LockingReads.lockAllTables(converter);
          SqlTuple tuple = SqlTupleContainer.getSqlTuple(whole);
          return new ExpressionDomainResultProducer(
              new Typed(tuple == null ? whole : tuple.getExpressions().get(index), type));
        };
    try {
      return new SqmSelection<>(
          (SqmSelectableNode<?>)
              SqmSelfRenderingExpression.class.getConstructors()[0].newInstance(
                  translate, type, value.nodeBuilder()),
          value.nodeBuilder());
    } catch (ReflectiveOperationException e) {
      throw HibernateVersions.unsupported(e);
    }
  }

  /** Selects one column of a statement's root, even one that no attribute path can name. */
  public static SqmSelection<?> column(SqmFrom<?, ?> root, SelectableMapping column) {
    return SelectableMappingExpressionConverter.forSelectableMapping(root, column);
  }

  /** The name of a set operator, whose type has moved to another package since Hibernate 6.6. */
  public static String setOperatorOf(SqmQueryGroup<?> group) {
    try {
      return String.valueOf(SqmQueryGroup.class.getMethod("getSetOperator").invoke(group));
    } catch (ReflectiveOperationException e) {
      throw HibernateVersions.unsupported(e);
    }
  }

  /** The type of a limit has moved to another package since Hibernate 6.6. */
  public static void copyLimit(SqmQueryPart<?> from, SqmQueryPart<?> to) {
    try {
      Method type = SqmQueryPart.class.getMethod("getFetchClauseType");
      SqmQueryPart.class
          .getMethod("setFetchExpression", SqmExpression.class, type.getReturnType())
          .invoke(to, from.getFetchExpression(), type.invoke(from));
    } catch (ReflectiveOperationException e) {
      throw HibernateVersions.unsupported(e);
    }
  }

  private record Typed(SqlAstNode value, JdbcMapping type) implements SelfRenderingExpression {
    @Override
    public JdbcMappingContainer getExpressionType() {
      return type;
    }

    @Override
    public void renderToSql(
        SqlAppender sql, SqlAstTranslator<?> translator, SessionFactoryImplementor factory) {
      value.accept(translator);
    }
  }
}
