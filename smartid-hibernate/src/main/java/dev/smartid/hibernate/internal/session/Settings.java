package dev.smartid.hibernate.internal.session;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.time.Clock;
import java.util.Map;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.jdbc.spi.JdbcServices;
import org.hibernate.service.ServiceRegistry;

/** The {@code smartid.} settings of a persistence unit. */
public final class Settings {
  private static final String CLOCK = "smartid.clock";

  private final Map<String, Object> values;
  private final Dialect dialect;

  public Settings(ServiceRegistry services) {
    this.values = services.requireService(ConfigurationService.class).getSettings();
    this.dialect = services.requireService(JdbcServices.class).getDialect();
  }

  /** Throws {@link SmartIdException} if the database is not supported. */
  public SqlFlavor flavor() {
    return SqlFlavor.of(dialect, values);
  }

  /** Throws {@link SmartIdException} if the setting is no clock. */
  public Clock clock() {
    Object value = values.get(CLOCK);
    if (value != null && !(value instanceof Clock)) {
      throw new SmartIdException(
          "%s: is a %s. Pass an instance of java.time.Clock in the map of properties."
              .formatted(CLOCK, value.getClass().getName()));
    }
    return value == null ? Clock.systemUTC() : (Clock) value;
  }
}
