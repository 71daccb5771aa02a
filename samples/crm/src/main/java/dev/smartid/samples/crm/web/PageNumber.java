package dev.smartid.samples.crm.web;

import dev.smartid.hibernate.Paging;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

/** The parameter {@code page}, which counts from 1. */
public record PageNumber(int value) {
  private static final int SIZE = 20;
  private static final int LAST = 100_000;

  public PageNumber {
    if (value < 1 || value > LAST) {
      throw new IllegalArgumentException("A page number is between 1 and " + LAST + ".");
    }
  }

  /** For Spring MVC, which binds a parameter through this method. */
  public static PageNumber valueOf(String text) {
    return new PageNumber(Integer.parseInt(text.strip()));
  }

  /** One page of a list, with the links to its neighbours. */
  public record Listing<T>(List<T> items, @Nullable String previous, @Nullable String next) {
    public <R> Listing<R> map(Function<T, R> function) {
      return new Listing<>(items.stream().map(function).toList(), previous, next);
    }
  }

  /** Reads this page from a repository. */
  public <T> Listing<T> sorted(Sort sort, Function<Pageable, Slice<T>> query) {
    Slice<T> slice = query.apply(PageRequest.of(value - 1, SIZE, sort));
    return listing(slice.getContent(), slice.hasNext());
  }

  /** Reads this page from the library. One more item tells whether there is a next page. */
  public <T> Listing<T> newest(Function<Paging, List<T>> query) {
    List<T> items = query.apply(new Paging(true, (value - 1L) * SIZE, SIZE + 1));
    return listing(items.stream().limit(SIZE).toList(), items.size() > SIZE);
  }

  private <T> Listing<T> listing(List<T> items, boolean hasNext) {
    return new Listing<>(items, value > 1 ? url(value - 1) : null, hasNext ? url(value + 1) : null);
  }

  private static String url(int page) {
    return ServletUriComponentsBuilder.fromCurrentRequest()
        .replaceQueryParam("page", page)
        .build()
        .toUriString();
  }
}
