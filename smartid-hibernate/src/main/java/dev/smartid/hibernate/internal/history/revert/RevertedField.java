package dev.smartid.hibernate.internal.history.revert;

import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.support.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A field that a revert sets, with its stored value in the version and in the row.
 *
 * @param member the field's mapping, without the nested fields that a revert does not change
 */
record RevertedField(FieldMapping.Member member, @Nullable Object then, @Nullable Object now) {
  /**
   * The fields to revert. This leaves out those that the version lacks, those that are not
   * updatable, bookkeeping fields and secrets.
   */
  static List<RevertedField> between(Documents.Document then, Documents.Document now) {
    return FieldMapping.Member.without(
            now.schema().members(), member -> member.bookkeeping() || member.secret())
        .stream()
        .filter(member -> member.isIn(then.json()) && isWritable(member))
        .map(
            member ->
                member.decoding(
                    then.source(),
                    () ->
                        new RevertedField(
                            member,
                            member.field().select(then.json().get(member.name())),
                            member.field().select(now.json().get(member.name())))))
        .toList();
  }

  boolean differs() {
    return !Json.write(then).equals(Json.write(now));
  }

  boolean isCollection() {
    return member.field() instanceof FieldMapping.Many;
  }

  boolean hasCollection() {
    return member.field().flatten().anyMatch(FieldMapping.Many.class::isInstance);
  }

  private static boolean isWritable(FieldMapping.Member member) {
    return member.field() instanceof FieldMapping.Many
        || member.attribute().getAttributeMetadata().isUpdatable();
  }
}
