package dev.smartid.spring.internal.units;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * Reads Spring's {@code smartid.} properties as Hibernate settings, without knowing their names.
 */
final class SmartProperties {
  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("smartid");

  private SmartProperties() {}

  /** Objects stay objects, and a list becomes text with commas. */
  static Map<String, Object> of(Environment environment) {
    Binder binder = Binder.get(environment);
    Map<String, Object> settings = new TreeMap<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        names.stream().filter(ROOT::isAncestorOf).forEach(name -> read(binder, name, settings));
      }
    }
    return settings;
  }

  private static void read(
      Binder binder, ConfigurationPropertyName name, Map<String, Object> settings) {
    int last = name.getNumberOfElements() - 1;
    if (name.isNumericIndex(last)) {
      ConfigurationPropertyName list = name.chop(last);
      binder
          .bind(list, Bindable.listOf(String.class))
          .ifBound(items -> settings.putIfAbsent(keyOf(list), String.join(",", items)));
    } else {
      binder
          .bind(name, Bindable.of(Object.class))
          .ifBound(value -> settings.putIfAbsent(keyOf(name), textOrObject(value)));
    }
  }

  /** YAML makes numbers and booleans, where a persistence.xml has text. */
  private static Object textOrObject(Object value) {
    return value instanceof Number || value instanceof Boolean ? value.toString() : value;
  }

  private static String keyOf(ConfigurationPropertyName name) {
    return IntStream.range(1, name.getNumberOfElements())
        .mapToObj(index -> name.getElement(index, ConfigurationPropertyName.Form.ORIGINAL))
        .collect(joining(".", "smartid.", ""));
  }
}
