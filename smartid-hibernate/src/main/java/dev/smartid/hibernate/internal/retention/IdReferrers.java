package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Finds the smart entities that name others in {@code SmartId} columns, for a caller outside
 * maintenance. It leaves out arrays, JSON and converted values, which no index can search.
 */
public final class IdReferrers {
  private final SmartModel model;
  private final List<ReferencePath> paths;

  /** A live or trashed row of any tenant that names another through a field. */
  public record Found(RowRef target, RowRef referrer, String field) {}

  public IdReferrers(SmartModel model) {
    this.model = model;
    this.paths =
        new MappedReferencePaths(model.factory(), model, null)
            .references().stream()
                .filter(
                    path -> path instanceof ReferencePath.Id && path.referencing().type() != null)
                .toList();
  }

  public List<Found> of(SharedSessionContractImplementor session, Set<RowRef> rows) {
    ReferenceTargets targets =
        new ReferenceTargets((id, reader) -> model.rowOf(id).stream().toList(), rows);
    List<Found> found = new ArrayList<>();
    for (ReferencePath path : paths) {
      path.find(
          session,
          targets,
          row ->
              found.add(
                  new Found(
                      row.target(), requireNonNull(row.referrer()), path.referencing().name())));
    }
    return found;
  }
}
