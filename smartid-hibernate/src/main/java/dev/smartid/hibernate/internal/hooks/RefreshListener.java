package dev.smartid.hibernate.internal.hooks;

import org.hibernate.event.spi.RefreshContext;
import org.hibernate.event.spi.RefreshEvent;
import org.hibernate.event.spi.RefreshEventListener;

/**
 * Ends a refresh's cascade at an entity that the session has removed, to which others may still
 * refer.
 */
record RefreshListener(RefreshEventListener standard, LazyRuntime runtime)
    implements RefreshEventListener {
  @Override
  public void onRefresh(RefreshEvent event) {
    standard.onRefresh(event);
  }

  @Override
  public void onRefresh(RefreshEvent event, RefreshContext context) {
    if (!runtime.get().trashing().hasDeparted(event.getSession(), event.getObject())) {
      standard.onRefresh(event, context);
    }
  }
}
