package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A version, and the one with which to compare it.
 *
 * @param previous null if the entity begins with this version, as far as the session may see, or if
 *     it has been pruned
 * @param pruned whether the version before has been pruned, so that what this one changed is not
 *     known
 */
public record VersionStep(StoredVersion version, @Nullable StoredVersion previous, boolean pruned) {
  /** Steps for those who compare nothing, and so need no predecessors. */
  static List<VersionStep> alone(List<StoredVersion> versions) {
    return versions.stream().map(stored -> new VersionStep(stored, null, false)).toList();
  }

  /** Whether a version is the first of an entity, which may have taken the key of another. */
  static boolean beginsLife(StoredVersion stored) {
    return stored.action() == VersionAction.CREATED || stored.action() == VersionAction.REPLACED;
  }

  /** About how many characters both documents have, once they are whole. */
  public long length() {
    return SplitDocument.lengthOf(version.json())
        + (previous == null ? 0 : SplitDocument.lengthOf(previous.json()));
  }
}
