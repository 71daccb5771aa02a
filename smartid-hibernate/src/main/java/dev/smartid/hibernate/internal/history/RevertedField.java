package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.internal.support.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A field that a revert sets, with its stored value in the old version and in the row.
 *
 * @param member without the parts that a revert leaves alone
 */
record RevertedField(Part.Member member, @Nullable Object then, @Nullable Object now) {
  /** Leaves out what the version lacks, what no update can write, bookkeeping and secrets. */
  static List<RevertedField> between(Documents.Document then, Documents.Document now) {
    return Part.Member.without(
            now.shape().members(), member -> member.bookkeeping() || member.secret())
        .stream()
        .filter(member -> member.isIn(then.json()) && isWritable(member))
        .map(
            member ->
                member.decoding(
                    then.source(),
                    () ->
                        new RevertedField(
                            member,
                            member.part().select(then.json().get(member.name())),
                            member.part().select(now.json().get(member.name())))))
        .toList();
  }

  boolean differs() {
    return !Json.write(then).equals(Json.write(now));
  }

  boolean isCollection() {
    return member.part() instanceof Part.Many;
  }

  boolean hasCollection() {
    return member.part().flatten().anyMatch(Part.Many.class::isInstance);
  }

  private static boolean isWritable(Part.Member member) {
    return member.part() instanceof Part.Many
        || member.attribute().getAttributeMetadata().isUpdatable();
  }
}
