package dev.smartid.spring.internal.metrics;

import dev.smartid.hibernate.SmartCounter;
import dev.smartid.spring.internal.units.BoundUnit;
import dev.smartid.spring.internal.units.Units;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Keeps a counter for each measure and type, if the application has a registry. */
public final class Meters implements SmartCounter, SmartInitializingSingleton {
  private final ObjectProvider<MeterRegistry> registries;
  private final Units units;
  private volatile @Nullable MeterRegistry registry;

  public Meters(ObjectProvider<MeterRegistry> registries, Units units) {
    this.registries = registries;
    this.units = units;
  }

  /** Starts every counter at zero, or a rate would miss its first increment. */
  @Override
  public void afterSingletonsInstantiated() {
    for (BoundUnit unit : units.all()) {
      for (Measure measure : Measure.values()) {
        unit.types().keySet().forEach(type -> increment(measure, type, 0));
      }
    }
  }

  @Override
  public void add(Measure measure, String type, long amount) {
    increment(measure, type, amount);
  }

  private void increment(Measure measure, String type, long amount) {
    MeterRegistry found = registry == null ? registries.getIfUnique() : registry;
    if (found != null) {
      registry = found;
      Counter.builder("smartid." + measure.name().toLowerCase(Locale.ROOT))
          .tag("type", type)
          .register(found)
          .increment((double) amount);
    }
  }
}
