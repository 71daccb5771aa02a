package dev.smartid.hibernate.internal.history.read;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.VersionDetails;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A version with its entity and its diff.
 *
 * @param diff null if the version before has been pruned
 */
record DefaultVersionDetails<T>(
    EntityVersion version, T entity, @JsonProperty("changes") @Nullable List<Change> diff)
    implements VersionDetails<T> {
  @Override
  public List<Change> changes() {
    if (diff == null) {
      throw new HistoryUnavailableException(
          version.id(),
          "Version %d of %s has been pruned, so it is not known what the next one changed. Ask changesKnown() first."
              .formatted(version.number() - 1, version.id()));
    }
    return diff;
  }

  @Override
  public boolean changesKnown() {
    return diff != null;
  }
}
