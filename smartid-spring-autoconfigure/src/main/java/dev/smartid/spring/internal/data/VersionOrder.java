package dev.smartid.spring.internal.data;

import dev.smartid.InvalidInputException;
import java.util.Set;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.domain.Sort;
import org.springframework.data.history.RevisionSort;

/** The orders in which versions and trash entries can be listed. */
final class VersionOrder {
  private static final Set<String> SORTABLE =
      Set.of("at", "number", RevisionSort.asc().iterator().next().getProperty());
  private static final int MAX_QUOTED_LENGTH = 40;

  private VersionOrder() {}

  static boolean isNewestFirst(Sort sort) {
    for (Sort.Order order : sort) {
      String property = order.getProperty();
      if (!SORTABLE.contains(property)) {
        String shown =
            property.codePointCount(0, property.length()) > MAX_QUOTED_LENGTH
                ? property.substring(0, property.offsetByCodePoints(0, MAX_QUOTED_LENGTH)) + "..."
                : property;
        String message =
            "History and trash cannot be sorted by '%s'. Sort by 'at' or 'number'."
                .formatted(shown);
        throw new InvalidDataAccessApiUsageException(message, new InvalidInputException(message));
      }
    }
    return sort.stream().findFirst().filter(Sort.Order::isDescending).isPresent();
  }
}
