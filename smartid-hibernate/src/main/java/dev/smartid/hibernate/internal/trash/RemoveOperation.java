package dev.smartid.hibernate.internal.trash;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** One call of {@code remove}, with everything that it takes along. */
final class RemoveOperation {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final long mark = newMark();
  private final List<TrashAction> members = new ArrayList<>();
  private @Nullable SmartId rootId;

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

  /** The id of that entity, as its row spells it. Finding that out can take a select. */
  SmartId rootId(SmartModel model, SharedSessionContractImplementor session) {
    if (rootId == null) {
      rootId = model.asStored(session, root().row()).id();
    }
    return rootId;
  }

  /** Whether a cascade that is still to come may find one of its members a new owner. */
  boolean hasOrphan() {
    return members.stream().anyMatch(TrashAction::isOrphan);
  }
}
