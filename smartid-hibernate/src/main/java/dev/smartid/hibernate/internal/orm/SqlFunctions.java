package dev.smartid.hibernate.internal.orm;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.hibernate.query.sqm.NodeBuilder;
import org.hibernate.query.sqm.function.FunctionRenderer;
import org.hibernate.query.sqm.function.NamedSqmFunctionDescriptor;
import org.hibernate.query.sqm.function.SelfRenderingSqmFunction;
import org.hibernate.query.sqm.function.SqmFunctionDescriptor;
import org.hibernate.query.sqm.produce.function.ArgumentsValidator;
import org.hibernate.query.sqm.produce.function.FunctionReturnTypeResolver;
import org.hibernate.query.sqm.produce.function.StandardArgumentsValidators;
import org.hibernate.query.sqm.produce.function.StandardFunctionReturnTypeResolvers;
import org.hibernate.query.sqm.tree.SqmTypedNode;
import org.hibernate.query.sqm.tree.expression.SqmExpression;
import org.hibernate.query.sqm.tree.predicate.SqmBooleanExpressionPredicate;
import org.hibernate.query.sqm.tree.predicate.SqmPredicate;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.sql.ast.tree.SqlAstNode;
import org.hibernate.type.spi.TypeConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Defines HQL predicates. A function's methods take a type that has moved to another package since
 * Hibernate 6.6, so no class can override them on every version.
 */
public final class SqlFunctions {
  private static final Constructor<?> CALL =
      Arrays.stream(SelfRenderingSqmFunction.class.getConstructors())
          .filter(constructor -> constructor.getParameterTypes()[1] == FunctionRenderer.class)
          .findFirst()
          .orElseThrow();

  private SqlFunctions() {}

  /** Writes the SQL of a call. */
  public interface Renderer {
    void render(
        SqlAppender sql, List<? extends SqlAstNode> arguments, SqlAstTranslator<?> translator);
  }

  /** A boolean function of two arguments or more. */
  public static SqmFunctionDescriptor predicate(
      String name, TypeConfiguration types, Renderer renderer) {
    return predicate(name, 2, types, renderer);
  }

  /** A condition for one statement, whose SQL a renderer writes from some arguments. */
  public static SqmPredicate condition(
      List<SqmTypedNode<?>> arguments, NodeBuilder builder, Renderer renderer) {
    SqmFunctionDescriptor function =
        predicate("smartid_condition", 1, builder.getTypeConfiguration(), renderer);
    Method generate =
        Arrays.stream(SqmFunctionDescriptor.class.getMethods())
            .filter(
                method ->
                    method.getName().equals("generateSqmExpression")
                        && method.getParameterTypes()[0] == List.class)
            .findFirst()
            .orElseThrow();
    @SuppressWarnings("unchecked") // the function returns a boolean
    SqmExpression<Boolean> call =
        (SqmExpression<Boolean>)
            requireNonNull(
                HibernateVersions.invoke(
                    generate,
                    function,
                    new @Nullable Object[] {arguments, null, builder.getQueryEngine()}));
    return new SqmBooleanExpressionPredicate(call, builder);
  }

  private static SqmFunctionDescriptor predicate(
      String name, int fewestArguments, TypeConfiguration types, Renderer renderer) {
    ArgumentsValidator validator = StandardArgumentsValidators.min(fewestArguments);
    FunctionReturnTypeResolver result =
        StandardFunctionReturnTypeResolvers.invariant(types.getBasicTypeForJavaType(Boolean.class));
    SqmFunctionDescriptor standard = new NamedSqmFunctionDescriptor(name, true, validator, result);
    FunctionRenderer own =
        Decorators.around(
            FunctionRenderer.class,
            standard,
            (method, arguments, call) -> {
              if (!method.equals("render")) {
                return call.get();
              }
              renderer.render(
                  (SqlAppender) requireNonNull(arguments[0]),
                  ((List<?>) requireNonNull(arguments[1]))
                      .stream().map(SqlAstNode.class::cast).toList(),
                  (SqlAstTranslator<?>) requireNonNull(arguments[arguments.length - 1]));
              return null;
            });
    AtomicReference<SqmFunctionDescriptor> self = new AtomicReference<>();
    self.set(
        Decorators.around(
            SqmFunctionDescriptor.class,
            standard,
            (method, arguments, call) -> {
              if (method.equals("isPredicate")) {
                return true;
              }
              Object made = call.get();
              if (!(made instanceof SelfRenderingSqmFunction<?> usual)) {
                return made;
              }
              try {
                return CALL.newInstance(
                    self.get(),
                    own,
                    usual.getArguments(),
                    null,
                    validator,
                    result,
                    usual.nodeBuilder(),
                    name);
              } catch (ReflectiveOperationException e) {
                throw HibernateVersions.unsupported(e);
              }
            }));
    return requireNonNull(self.get());
  }
}
