package dev.smartid.hibernate;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites an old document as it is read, for a change of the model that is more than an added,
 * dropped or renamed field. Register one, or a list, under the setting {@code smartid.upgrades}.
 *
 * <p>It sees the documents of every type and age, new ones too, so it must leave alone those that
 * need nothing. It runs before {@code @RenamedFrom} applies. The stored version never changes.
 */
@FunctionalInterface
public interface DocumentUpgrade {
  /**
   * Changes a document in place. Many threads may call it at once, and what it throws fails the
   * call that is reading the version.
   *
   * @param version the stored version, with its id and time
   * @param document its JSON, as maps, lists, strings, numbers, booleans and nulls
   */
  void upgrade(EntityVersion version, Map<String, @Nullable Object> document);
}
