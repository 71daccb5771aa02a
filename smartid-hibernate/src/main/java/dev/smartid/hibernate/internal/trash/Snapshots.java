package dev.smartid.hibernate.internal.trash;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.hibernate.collection.spi.PersistentCollection;
import org.jspecify.annotations.Nullable;

/** What Hibernate remembers of a collection as it was loaded or last flushed. */
public final class Snapshots {
  private Snapshots() {}

  /** Hands over each key and element of a loaded collection or a snapshot. Only maps have keys. */
  public static void forEachEntry(
      @Nullable Object contents, BiConsumer<@Nullable Object, @Nullable Object> action) {
    Object value = contents instanceof PersistentCollection<?> own ? own.getValue() : contents;
    if (value instanceof Map<?, ?> map) {
      map.forEach(action);
    } else if (value instanceof Collection<?> elements) {
      elements.forEach(element -> action.accept(null, element));
    } else if (value instanceof Object[] array) {
      forEachEntry(Arrays.asList(array), action);
    }
  }

  /** A view of the elements, through which they can be removed. */
  static Collection<?> elementsOf(PersistentCollection<?> collection) {
    Object stored = collection.getStoredSnapshot();
    if (stored instanceof Object[] array) {
      return Arrays.asList(array);
    }
    return stored instanceof Map<?, ?> map
        ? map.values()
        : stored instanceof List<?> list ? list : new ArrayList<>();
  }
}
