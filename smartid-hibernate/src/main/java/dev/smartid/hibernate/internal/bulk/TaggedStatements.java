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
import org.hibernate.query.sqm.tree.predicate.SqmPredicate;
import org.hibernate.query.sqm.tree.select.SqmQueryGroup;
import org.hibernate.query.sqm.tree.select.SqmQueryPart;
import org.hibernate.query.sqm.tree.select.SqmQuerySpec;
import org.hibernate.query.sqm.tree.select.SqmSelection;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.type.BasicType;

/** Extends copies of statements by the hidden counter, which HQL itself cannot name. */
final class TaggedStatements {
  private TaggedStatements() {}

  /**
   * Adds {@code and smartid_version < 0}, so that a row that has only just begun to match is left
   * alone.
   */
  static SqmUpdateStatement<?> restrictToTagged(SqmUpdateStatement<?> statement) {
    SqmUpdateStatement<?> copy = statement.copy(SqmCopyContext.noParamCopyContext());
    CriteriaBuilder builder = copy.nodeBuilder();
    copy.applyPredicate(
        (SqmPredicate) builder.lt(counterOf(copy.getTarget()), builder.literal(0L)));
    return copy;
  }

  /** Inserts each row with {@code smartid_version = -1}. */
  static SqmInsertStatement<?> insertTagged(SqmInsertStatement<?> statement) {
    AbstractSqmInsertStatement<?> copy =
        (AbstractSqmInsertStatement<?>)
            ((SqmStatement<?>) statement).copy(SqmCopyContext.noParamCopyContext());
    CriteriaBuilder builder = copy.nodeBuilder();
    Supplier<SqmExpression<?>> tag = () -> (SqmExpression<?>) builder.literal(-1L);
    copy.addInsertTargetStateField(counterOf(copy.getTarget()));
    if (copy instanceof SqmInsertValuesStatement<?> insert) {
      insert.values(
          insert.getValuesList().stream()
              .map(
                  row ->
                      new SqmValues(
                          Stream.concat(row.getExpressions().stream(), Stream.of(tag.get()))
                              .toList()))
              .toList());
    } else {
      select(((SqmInsertSelectStatement<?>) copy).getSelectQueryPart(), tag);
    }
    return copy;
  }

  private static void select(SqmQueryPart<?> part, Supplier<SqmExpression<?>> tag) {
    if (part instanceof SqmQueryGroup<?> group) {
      group.getQueryParts().forEach(member -> select(member, tag));
    } else {
      ((SqmQuerySpec<?>) part)
          .getSelectClause()
          .addSelection(new SqmSelection<>(tag.get(), part.nodeBuilder()));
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
