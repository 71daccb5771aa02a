package dev.smartid.hibernate.internal.orm.hooks;

import org.hibernate.event.spi.RefreshContext;
import org.hibernate.event.spi.RefreshEvent;
import org.hibernate.event.spi.RefreshEventListener;

/**
 * Lets a refresh cascade to entities that the session has removed, to which others may still refer.
 * It ends at those whose removal has been flushed.
 */
record RefreshListener(RefreshEventListener standard, LazyRuntime runtime)
    implements RefreshEventListener {
  @Override
  public void onRefresh(RefreshEvent event) {
    runtime.get().trash().whileRefreshing(event.getSession(), () -> standard.onRefresh(event));
  }

  @Override
  public void onRefresh(RefreshEvent event, RefreshContext context) {
    if (!runtime.get().trash().hasDeparted(event.getSession(), event.getObject())) {
      standard.onRefresh(event, context);
    }
  }
}
