package dev.smartid.hibernate.internal.orm;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.metamodel.Bindable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.metamodel.model.domain.internal.BasicSqmPathSource;
import org.hibernate.query.sqm.tree.SqmCopyContext;
import org.hibernate.query.sqm.tree.SqmStatement;
import org.hibernate.query.sqm.tree.domain.SqmPath;
import org.hibernate.query.sqm.tree.expression.SqmExpression;
import org.hibernate.query.sqm.tree.from.SqmRoot;
import org.hibernate.query.sqm.tree.insert.AbstractSqmInsertStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertSelectStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertValuesStatement;
import org.hibernate.query.sqm.tree.insert.SqmValues;
import org.hibernate.query.sqm.tree.select.SqmQueryGroup;
import org.hibernate.query.sqm.tree.select.SqmQueryPart;
import org.hibernate.query.sqm.tree.select.SqmQuerySpec;
import org.hibernate.query.sqm.tree.select.SqmSelection;
import org.hibernate.type.BasicType;

/** Extends HQL and Criteria inserts. */
public final class InsertStatements {
  private InsertStatements() {}

  /** A copy of an insert that also sets a hidden attribute, which HQL itself cannot name. */
  public static SqmInsertStatement<?> withColumn(
      SqmInsertStatement<?> statement, String attribute, long value) {
    AbstractSqmInsertStatement<?> copy =
        (AbstractSqmInsertStatement<?>) ((SqmStatement<?>) statement).copy(contextFor(statement));
    CriteriaBuilder builder = copy.nodeBuilder();
    Supplier<SqmExpression<?>> literal = () -> (SqmExpression<?>) builder.literal(value);
    copy.addInsertTargetStateField(pathOf(copy.getTarget(), attribute));
    if (copy instanceof SqmInsertValuesStatement<?> insert) {
      insert.values(
          insert.getValuesList().stream()
              .map(
                  row ->
                      new SqmValues(
                          Stream.concat(row.getExpressions().stream(), Stream.of(literal.get()))
                              .toList()))
              .toList());
    } else {
      select(((SqmInsertSelectStatement<?>) copy).getSelectQueryPart(), literal);
    }
    return copy;
  }

  /**
   * Hibernate cannot copy an insert whose select has a subquery, as each asks for the other's copy
   * first. So the select is copied beforehand, with an empty statement as its parent.
   */
  private static <T> SqmCopyContext contextFor(SqmInsertStatement<T> statement) {
    SqmCopyContext context = SqmCopyContext.noParamCopyContext();
    if (statement instanceof SqmInsertSelectStatement<T> insert) {
      SqmCopyContext first = SqmCopyContext.noParamCopyContext();
      first.registerCopy(
          insert,
          new SqmInsertSelectStatement<>(insert.getTarget().copy(first), insert.nodeBuilder()));
      insert.getCteStatements().forEach(cte -> context.registerCopy(cte, cte.copy(first)));
      context.registerCopy(insert.getSelectQueryPart(), insert.getSelectQueryPart().copy(first));
    }
    return context;
  }

  private static void select(SqmQueryPart<?> part, Supplier<SqmExpression<?>> literal) {
    if (part instanceof SqmQueryGroup<?> group) {
      group.getQueryParts().forEach(member -> select(member, literal));
    } else {
      ((SqmQuerySpec<?>) part)
          .getSelectClause()
          .addSelection(new SqmSelection<>(literal.get(), part.nodeBuilder()));
    }
  }

  private static SqmPath<Long> pathOf(SqmRoot<?> target, String attribute) {
    BasicType<Long> type =
        requireNonNull(
            target.nodeBuilder().getTypeConfiguration().getBasicTypeForJavaType(Long.class));
    return new BasicSqmPathSource<>(
            attribute,
            null,
            type,
            type.getJavaTypeDescriptor(),
            Bindable.BindableType.SINGULAR_ATTRIBUTE,
            false)
        .createSqmPath(target, null);
  }
}
