package dev.smartid.hibernate.internal.orm;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.query.sqm.sql.internal.EntityValuedPathInterpretation;
import org.hibernate.query.sqm.sql.internal.SqmParameterInterpretation;
import org.hibernate.sql.ast.tree.SqlAstNode;
import org.hibernate.sql.ast.tree.expression.Expression;
import org.hibernate.sql.ast.tree.expression.JdbcParameter;
import org.hibernate.sql.exec.internal.JdbcParameterImpl;
import org.hibernate.sql.exec.spi.ExecutionContext;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of an HQL function while its SQL is written, and adds parameters to it. */
public final class SqlArguments {
  private SqlArguments() {}

  /** Sets the value of a parameter each time that its statement runs. */
  public interface Binder {
    void bind(
        PreparedStatement statement,
        int position,
        JdbcParameterBindings bindings,
        SharedSessionContractImplementor session)
        throws SQLException;
  }

  /** The entity or association that an argument names, if it names one. */
  public static @Nullable EntityValuedModelPart entityOf(SqlAstNode argument) {
    return argument instanceof EntityValuedPathInterpretation<?> path
            && ((Expression) path).getExpressionType() instanceof EntityValuedModelPart part
        ? part
        : null;
  }

  /**
   * The JDBC parameter, or tuple of them, of a query parameter. Any other argument is unchanged.
   */
  public static SqlAstNode resolve(SqlAstNode argument) {
    return argument instanceof SqmParameterInterpretation parameter
        ? parameter.getResolvedExpression()
        : argument;
  }

  /** A parameter that the query itself does not have. */
  public static JdbcParameter parameter(JdbcMapping type, Binder binder) {
    return new JdbcParameterImpl(type) {
      @Override
      public void bindParameterValue(
          PreparedStatement statement,
          int position,
          JdbcParameterBindings bindings,
          ExecutionContext context)
          throws SQLException {
        binder.bind(statement, position, bindings, context.getSession());
      }
    };
  }
}
