package dev.smartid.hibernate.internal.trash;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** One call of {@code remove}, with everything that it takes along. */
final class Deletion {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final long mark = newMark();
  private final List<TrashAction> members = new ArrayList<>();

  /** Random, so that no counter is shared; 63 bits make a collision as good as impossible. */
  static long newMark() {
    return RANDOM.nextLong(1, Long.MAX_VALUE);
  }

  long mark() {
    return mark;
  }

  void add(TrashAction member) {
    members.add(member);
  }

  /** The entity that was removed. */
  TrashAction root() {
    return members.get(0);
  }

  /** Whether a cascade that is still to come may find one of its members a new owner. */
  boolean hasOrphan() {
    return members.stream().anyMatch(TrashAction::isOrphan);
  }
}
