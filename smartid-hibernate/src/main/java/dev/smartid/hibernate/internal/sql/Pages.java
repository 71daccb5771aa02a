package dev.smartid.hibernate.internal.sql;

import dev.smartid.hibernate.Paging;
import java.util.List;
import org.hibernate.query.SelectionQuery;

/** Applies a {@link Paging} to a query. */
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
    return query.setFirstResult((int) paging.offset()).getResultList();
  }
}
