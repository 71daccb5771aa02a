package dev.smartid.hibernate.internal.orm;

import org.hibernate.binder.internal.TenantIdBinder;

/** The filter by which Hibernate applies {@code @TenantId}. */
public final class TenantFilter {
  public static final String NAME = TenantIdBinder.FILTER_NAME;
  public static final String PARAMETER = TenantIdBinder.PARAMETER_NAME;

  private TenantFilter() {}
}
