package dev.smartid.hibernate.internal.orm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.internal.SessionImpl;
import org.jspecify.annotations.Nullable;

/**
 * An entity manager that is closed inside a transaction still flushes at the commit. Hibernate's
 * own flush then avoids the methods that need an open session. The library's part of a flush
 * cannot, as an orphan's removal may load and query, so the session counts as open for that long.
 */
public final class ClosedEntityManagers {
  private ClosedEntityManagers() {}

  /** Runs a flush, whether the session is open or waits for its transaction to end. */
  public static <T extends @Nullable Object> T whileOpen(
      SharedSessionContractImplementor session, Supplier<T> flush) {
    if (!(session instanceof SessionImpl waiting)
        || !session.isClosed()
        || !session.isOpenOrWaitingForAutoClose()) {
      return flush.get();
    }
    Field.CLOSED.set(waiting, false);
    try {
      return flush.get();
    } finally {
      Field.CLOSED.set(waiting, true);
    }
  }

  private static final class Field {
    static final VarHandle CLOSED = find();

    private static VarHandle find() {
      try {
        Class<?> owner = SessionImpl.class.getSuperclass();
        return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
            .findVarHandle(owner, "closed", boolean.class);
      } catch (ReflectiveOperationException e) {
        throw HibernateVersions.unsupported(e);
      }
    }
  }
}
