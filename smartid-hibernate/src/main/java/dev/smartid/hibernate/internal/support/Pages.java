package dev.smartid.hibernate.internal.support;

import dev.smartid.hibernate.Paging;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.query.SelectionQuery;

/** Applies a {@link Paging} to a query, or to merged lists. */
public final class Pages {
  /** The one page that has every item. */
  public static final Paging ALL = Paging.oldest(Integer.MAX_VALUE);

  private Pages() {}

  /** Runs a query that is in order already. */
  public static <T> List<T> of(SelectionQuery<T> query, Paging paging) {
    if (paging.offset() >= Integer.MAX_VALUE) {
      return List.of();
    }
    if (paging.limit() < Integer.MAX_VALUE) {
      query.setMaxResults(paging.limit());
    }
    if (paging.offset() > 0) {
      query.setFirstResult((int) paging.offset());
    }
    return query.getResultList();
  }

  /**
   * Sorts items, and cuts a page out. They must reach from the start of the list to the page's end.
   */
  public static <T> List<T> of(Stream<T> items, Comparator<? super T> oldestFirst, Paging paging) {
    return items
        .sorted(paging.newestFirst() ? oldestFirst.reversed() : oldestFirst)
        .skip(paging.offset())
        .limit(paging.limit())
        .toList();
  }
}
