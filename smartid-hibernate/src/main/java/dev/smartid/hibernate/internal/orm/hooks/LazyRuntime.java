package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.session.SmartRuntime;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;

/** Finds the runtime at first use, as persisters and listeners are built before it can be. */
final class LazyRuntime implements Supplier<SmartRuntime> {
  private final SessionFactoryImplementor factory;
  private volatile @Nullable SmartRuntime runtime;

  LazyRuntime(SessionFactoryImplementor factory) {
    this.factory = factory;
  }

  @Override
  public SmartRuntime get() {
    SmartRuntime found = runtime;
    if (found == null) {
      found = SmartRuntime.of(factory);
      runtime = found;
    }
    return found;
  }
}
