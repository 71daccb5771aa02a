package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.model.RowRef;
import java.util.Collection;

/**
 * Hears, before a real delete runs, which rows it may remove or change. Naming too many does no
 * harm, as the rows are read back.
 */
public interface DeleteEffects {
  /** These rows are about to be deleted. This locks them. */
  void deleting(Collection<RowRef> rows);

  /** These rows are about to lose a reference, or a member of a collection. This locks them. */
  void losingReferences(Collection<RowRef> rows);
}
