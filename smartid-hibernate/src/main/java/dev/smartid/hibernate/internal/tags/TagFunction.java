package dev.smartid.hibernate.internal.tags;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.TagFilter;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.SqlArguments;
import dev.smartid.hibernate.internal.orm.SqlFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.sql.ast.tree.SqlAstNode;
import org.hibernate.sql.ast.tree.expression.ColumnReference;
import org.hibernate.sql.ast.tree.expression.Expression;
import org.hibernate.sql.ast.tree.expression.JdbcParameter;
import org.hibernate.sql.ast.tree.expression.Literal;
import org.hibernate.sql.ast.tree.expression.SqlTuple;
import org.hibernate.sql.ast.tree.update.Assignable;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;
import org.jspecify.annotations.Nullable;

/**
 * Writes the SQL of {@code tagged_all(entity, names..)} or {@code tagged_any}. A query plan serves
 * every tenant and value, so each name becomes a tag's id only as it is bound.
 */
public record TagFunction(boolean all, Supplier<SmartModel> model)
    implements SqlFunctions.Renderer {
  public String name() {
    return all ? "tagged_all" : "tagged_any";
  }

  @Override
  public void render(
      SqlAppender sql, List<? extends SqlAstNode> arguments, SqlAstTranslator<?> translator) {
    TagTables tables = new TagTables(model.get());
    SmartType type = typeOf(arguments.get(0));
    List<Expression> names = new ArrayList<>();
    arguments.subList(1, arguments.size()).forEach(argument -> collect(argument, names));
    if (names.size() > TagFilter.MAX_NAMES) {
      throw new IllegalArgumentException(
          "%s names %d tags; the limit is %d."
              .formatted(name(), names.size(), TagFilter.MAX_NAMES));
    }
    if (names.isEmpty()) {
      sql.appendSql(all ? "(1=1)" : "(1=0)");
      return;
    }
    // These make Hibernate flush before the query, and keep its cached results fresh.
    translator
        .getAffectedTableNames()
        .addAll(List.of(tables.link.key().table(), tables.tag.key().table()));
    KeyMatch match = new KeyMatch(model.get().database(), tables, type);
    List<ColumnReference> key = ((Assignable) arguments.get(0)).getColumnReferences();
    IntConsumer column = position -> key.get(position).accept(translator);
    String separator = "(";
    for (List<Expression> group : all ? names.stream().map(List::of).toList() : List.of(names)) {
      sql.appendSql(separator);
      match.write(
          sql,
          column,
          () -> {
            sql.appendSql(tables.liveLinksTo() + " in (");
            for (int i = 0; i < group.size(); i++) {
              sql.appendSql(i == 0 ? "" : ",");
              writeName(sql, translator, tables, group.get(i));
            }
            sql.appendSql(")");
          });
      separator = " and ";
    }
    sql.appendSql(")");
  }

  private SmartType typeOf(SqlAstNode argument) {
    EntityValuedModelPart entity = SqlArguments.entityOf(argument);
    SmartType type =
        entity == null
                || (entity instanceof AttributeMapping
                    && entity instanceof EntityAssociationMapping toOne
                    && !toOne.isReferenceToPrimaryKey())
            ? null
            : model.get().typeOf(entity.getEntityMappingType());
    if (type == null) {
      throw new SmartIdException(
          "The first argument of %s must be the alias of a @SmartEntity, as in %1$s(c, :names)."
              .formatted(name()));
    }
    return type;
  }

  private void collect(SqlAstNode given, List<Expression> names) {
    SqlAstNode argument = SqlArguments.resolve(given);
    if (argument instanceof SqlTuple tuple) {
      tuple.getExpressions().forEach(expression -> collect(expression, names));
    } else if (argument instanceof JdbcParameter || argument instanceof Literal) {
      names.add((Expression) argument);
    } else {
      throw new SmartIdException(
          "The names in %s must be literals or parameters.".formatted(name()));
    }
  }

  private void writeName(
      SqlAppender sql, SqlAstTranslator<?> translator, TagTables tables, Expression name) {
    Function<JdbcParameterBindings, @Nullable Object> value;
    if (name instanceof Literal literal) {
      // The query cache tells literals apart by the SQL. An id holds nothing that ends a comment.
      sql.appendSql(
          "/*"
              + TagNames.idOf(null, Objects.toString(literal.getLiteralValue(), null))
                  .map(SmartId::toString)
                  .orElse("")
              + "*/");
      value = bindings -> literal.getLiteralValue();
    } else {
      value = bindings -> bindings.getBinding((JdbcParameter) name).getBindValue();
    }
    JdbcMapping text =
        requireNonNull(
            model.get().factory().getTypeConfiguration().getBasicTypeForJavaType(String.class));
    SqlArguments.parameter(
            text,
            (statement, position, bindings, session) ->
                statement.setString(
                    position,
                    tables.target(session, Objects.toString(value.apply(bindings), null))))
        .accept(translator);
  }
}
