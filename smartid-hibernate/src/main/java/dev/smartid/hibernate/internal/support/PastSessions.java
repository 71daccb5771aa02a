package dev.smartid.hibernate.internal.support;

import dev.smartid.SmartIdException;
import java.util.function.Supplier;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Knows which sessions {@code History.open} has opened. It tells them by their {@link
 * LoadQueryInfluencers}, as that is all of a session that Hibernate has while it writes a query.
 */
public final class PastSessions {
  /** In {@code smartid_version}, marks a row from the history that passes all enabled filters. */
  public static final long LISTED = Long.MIN_VALUE + 1;

  /** Marks one that passes only the filters that apply to a load by key. */
  public static final long UNLISTED = Long.MIN_VALUE + 2;

  private static final WeakIdentityMap<Supplier<SessionImplementor>> OPEN = new WeakIdentityMap<>();

  private PastSessions() {}

  /** Takes the session with which to read the history, and today's rows, on its behalf. */
  public static void opened(
      SharedSessionContractImplementor past, Supplier<SessionImplementor> present) {
    OPEN.put(past.getLoadQueryInfluencers(), present);
  }

  public static void closed(SharedSessionContractImplementor past) {
    OPEN.remove(past.getLoadQueryInfluencers());
  }

  public static boolean isPast(LoadQueryInfluencers influencers) {
    return OPEN.get(influencers) != null;
  }

  /** A session that sees today's rows, with the tenant and the filters of the given one. */
  public static SharedSessionContractImplementor presentOf(
      SharedSessionContractImplementor session) {
    Supplier<SessionImplementor> present = OPEN.get(session.getLoadQueryInfluencers());
    return present == null ? session : present.get();
  }

  /** The error for a write, which is named as in "Removing order@7". */
  public static SmartIdException readOnly(String write) {
    return new SmartIdException(
        write
            + " is not possible in an entity manager of the past, which is read-only. Write with an ordinary one, or call History.revert.");
  }
}
