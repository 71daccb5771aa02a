package dev.smartid.spring.internal.units;

import dev.smartid.hibernate.SmartMaintenance;
import java.lang.reflect.Proxy;
import org.springframework.util.ReflectionUtils;

/** The maintenance of all units. It is put together on use, as a unit may still be starting. */
public final class LateMaintenance {
  private LateMaintenance() {}

  public static SmartMaintenance of(Units units) {
    return (SmartMaintenance)
        Proxy.newProxyInstance(
            SmartMaintenance.class.getClassLoader(),
            new Class<?>[] {SmartMaintenance.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "equals" -> proxy == arguments[0];
                  case "hashCode" -> System.identityHashCode(proxy);
                  case "toString" -> "SmartMaintenance of every persistence unit";
                  default -> ReflectionUtils.invokeMethod(method, join(units), arguments);
                });
  }

  private static SmartMaintenance join(Units units) {
    BoundUnit first = units.smart().get(0);
    SmartMaintenance joined = SmartMaintenance.of(first.factory());
    // Even a unit without smart entities may hold ids that purge must respect.
    for (BoundUnit unit : units.all()) {
      if (!unit.equals(first)) {
        joined = joined.withUnit(unit.factory());
      }
    }
    return joined;
  }
}
