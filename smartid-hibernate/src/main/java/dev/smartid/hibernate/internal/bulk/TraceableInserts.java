package dev.smartid.hibernate.internal.bulk;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.HiddenColumns;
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

/** Extends a copy of an insert by {@code smartid_version}, which HQL itself cannot name. */
final class TraceableInserts {
  private TraceableInserts() {}

  /** Inserts each row with a value by which it can be found afterwards. */
  static SqmInsertStatement<?> of(SqmInsertStatement<?> statement, long value) {
    AbstractSqmInsertStatement<?> copy =
        (AbstractSqmInsertStatement<?>) ((SqmStatement<?>) statement).copy(contextFor(statement));
    CriteriaBuilder builder = copy.nodeBuilder();
    Supplier<SqmExpression<?>> token = () -> (SqmExpression<?>) builder.literal(value);
    copy.addInsertTargetStateField(counterOf(copy.getTarget()));
    if (copy instanceof SqmInsertValuesStatement<?> insert) {
      insert.values(
          insert.getValuesList().stream()
              .map(
                  row ->
                      new SqmValues(
                          Stream.concat(row.getExpressions().stream(), Stream.of(token.get()))
                              .toList()))
              .toList());
    } else {
      select(((SqmInsertSelectStatement<?>) copy).getSelectQueryPart(), token);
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

  private static void select(SqmQueryPart<?> part, Supplier<SqmExpression<?>> token) {
    if (part instanceof SqmQueryGroup<?> group) {
      group.getQueryParts().forEach(member -> select(member, token));
    } else {
      ((SqmQuerySpec<?>) part)
          .getSelectClause()
          .addSelection(new SqmSelection<>(token.get(), part.nodeBuilder()));
    }
  }

  private static SqmPath<Long> counterOf(SqmRoot<?> target) {
    BasicType<Long> type =
        requireNonNull(
            target.nodeBuilder().getTypeConfiguration().getBasicTypeForJavaType(Long.class));
    return new BasicSqmPathSource<>(
            HiddenColumns.COUNTER,
            null,
            type,
            type.getJavaTypeDescriptor(),
            Bindable.BindableType.SINGULAR_ATTRIBUTE,
            false)
        .createSqmPath(target, null);
  }
}
