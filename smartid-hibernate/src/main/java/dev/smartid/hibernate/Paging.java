package dev.smartid.hibernate;

/**
 * One page of a list, counted from either end.
 *
 * @param newestFirst whether the list starts with its newest item
 * @param offset how many items to skip
 * @param limit how many items to return at most
 */
public record Paging(boolean newestFirst, long offset, int limit) {
  /**
   * Checks the bounds.
   *
   * @throws IllegalArgumentException if the offset is negative, or the limit is below 1
   */
  public Paging {
    if (offset < 0 || limit < 1) {
      throw new IllegalArgumentException(
          "A page needs an offset of 0 or more and a limit of 1 or more, not %d and %d."
              .formatted(offset, limit));
    }
  }

  /** The first page of a list that starts with its oldest item. */
  public static Paging oldest(int limit) {
    return new Paging(false, 0, limit);
  }

  /** The first page of a list that starts with its newest item. */
  public static Paging newest(int limit) {
    return new Paging(true, 0, limit);
  }

  /**
   * A page that covers this one and all before it. To merge several lists, request that page from
   * each.
   */
  public Paging fromStart() {
    return new Paging(newestFirst, 0, (int) Math.min(offset, Integer.MAX_VALUE - limit) + limit);
  }

  /** The page after this one. */
  public Paging next() {
    return new Paging(newestFirst, offset + limit, limit);
  }
}
