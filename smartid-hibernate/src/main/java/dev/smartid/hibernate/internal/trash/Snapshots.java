package dev.smartid.hibernate.internal.trash;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.hibernate.collection.spi.PersistentCollection;

/** What Hibernate remembers of a collection as it was loaded or last flushed. */
final class Snapshots {
  private Snapshots() {}

  /** A view of the elements, through which they can be removed. */
  static Collection<?> elementsOf(PersistentCollection<?> collection) {
    Object stored = collection.getStoredSnapshot();
    return stored instanceof Map<?, ?> map
        ? map.values()
        : stored instanceof List<?> list ? list : new ArrayList<>();
  }
}
