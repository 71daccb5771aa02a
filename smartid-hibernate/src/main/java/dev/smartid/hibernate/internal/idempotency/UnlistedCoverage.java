package dev.smartid.hibernate.internal.idempotency;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The coverage of a first call that release 0.1.0 stored, without a list of its paths. It had no
 * ids, and as a rule no field that may vary or is not versioned. But an application may have added
 * {@code @NotVersioned} since, so those fields are tried both ways.
 */
final class UnlistedCoverage implements Coverage {
  /** Bounds the attempts at two to this power. */
  private static final int MAX_UNCERTAIN = 6;

  private final Set<ComparedFields.Field> uncertain = new LinkedHashSet<>();
  private final List<ComparedFields.Field> chosen = new ArrayList<>();

  private UnlistedCoverage() {}

  /** Whether a test passes under any coverage that the first call may have had. */
  static boolean anyMatch(Predicate<Coverage> test) {
    UnlistedCoverage coverage = new UnlistedCoverage();
    if (test.test(coverage)) {
      return true;
    }
    List<ComparedFields.Field> fields =
        coverage.uncertain.stream()
            .sorted(Comparator.comparing(ComparedFields.Field::kind).reversed())
            .limit(MAX_UNCERTAIN)
            .toList();
    for (int choice = 1; choice < 1 << fields.size(); choice++) {
      coverage.chosen.clear();
      for (int i = 0; i < fields.size(); i++) {
        if ((choice & (1 << i)) != 0) {
          coverage.chosen.add(fields.get(i));
        }
      }
      if (test.test(coverage)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean includes(String path, ComparedFields.@Nullable Field field) {
    if (field == null || field.kind() == ComparedFields.Kind.ID) {
      return false;
    }
    if (field.kind() == ComparedFields.Kind.DATA) {
      return true;
    }
    uncertain.add(field);
    return chosen.contains(field);
  }

  @Override
  public boolean isComplete() {
    return false;
  }
}
