package dev.smartid.spring.internal.units;

import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.SessionFactory;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;

/**
 * The application's persistence units. It finds them at first use, so any bean may depend on it.
 */
public final class Units implements SmartInitializingSingleton {
  private static final Pattern RULE = Pattern.compile("smartid\\.retain\\.([^.]+)\\..+");

  private final ConfigurableListableBeanFactory beans;
  private volatile @Nullable List<BoundUnit> all;

  public Units(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  /**
   * Refuses what no unit can see alone: one type for two classes, a rule for none, and settings
   * that did not arrive.
   */
  @Override
  public void afterSingletonsInstantiated() {
    Map<String, Class<?>> classes = new TreeMap<>();
    List<String> faults = new ArrayList<>();
    for (BoundUnit unit : all()) {
      if (!unit.types().isEmpty()
          && !unit.factory().getProperties().containsKey(UnitSettings.ACTOR)) {
        faults.add(
            "%s: was built where the actor, the listeners and the smartid. properties cannot reach it. Let its bean method return the LocalContainerEntityManagerFactoryBean itself, or give it smartid.actor and any other settings yourself."
                .formatted(unit));
      }
      unit.types()
          .forEach(
              (type, root) -> {
                Class<?> other = classes.putIfAbsent(type, root);
                if (other != null && other != root) {
                  faults.add(
                      "%s: has the type '%s', as does %s in another persistence unit. Give one of them another, with @SmartEntity(\"..\")."
                          .formatted(root.getName(), type, other.getName()));
                }
              });
    }
    all().stream()
        .flatMap(unit -> unit.factory().getProperties().keySet().stream())
        .distinct()
        .sorted()
        .filter(setting -> isRuleForNone(setting, classes.keySet()))
        .forEach(
            setting ->
                faults.add(
                    "%s: names no type of any persistence unit. Known types: %s."
                        .formatted(setting, String.join(", ", classes.keySet()))));
    if (!faults.isEmpty()) {
      throw new MappingRefusedException(faults);
    }
  }

  private static boolean isRuleForNone(String setting, Set<String> types) {
    Matcher rule = RULE.matcher(setting);
    return rule.matches()
        && types.stream().noneMatch(rule.group(1).replace("-", "")::equalsIgnoreCase);
  }

  /** Every unit, the primary one first. */
  public List<BoundUnit> all() {
    List<BoundUnit> found = all;
    if (found == null) {
      found = find();
      all = found;
    }
    return found;
  }

  /** The unit of a factory, under whichever of its names. */
  BoundUnit of(EntityManagerFactory factory) {
    return all().stream()
        .filter(unit -> identityOf(unit.factory()).equals(identityOf(factory)))
        .findFirst()
        .orElseThrow();
  }

  /** The units that have smart entities. Without any it is the first, which then says so. */
  List<BoundUnit> smart() {
    List<BoundUnit> smart = narrow(all(), unit -> !unit.types().isEmpty());
    return smart.get(0).types().isEmpty() ? smart.subList(0, 1) : smart;
  }

  /**
   * The unit that owns the ids, classes or entities among a call's arguments. Where several do, or
   * none, it is the one in a transaction, or else the first.
   */
  public BoundUnit choose(@Nullable Object... arguments) {
    List<BoundUnit> candidates = smart();
    for (Object argument : arguments) {
      if (argument instanceof SmartId id) {
        // Every unit may have tag links. The segments that follow tell whose this is.
        String[] segments = id.toString().split("@", 3);
        candidates = narrow(candidates, unit -> unit.types().containsKey(segments[0]));
        if (segments.length > 2) {
          candidates = narrow(candidates, unit -> unit.types().containsKey(segments[1]));
        }
      } else if (argument != null) {
        Class<?> given = argument instanceof Class<?> type ? type : argument.getClass();
        candidates =
            narrow(
                candidates,
                unit ->
                    unit.types().values().stream().anyMatch(root -> root.isAssignableFrom(given)));
      }
    }
    return narrow(candidates, BoundUnit::isInTransaction).get(0);
  }

  /** Those of the units that pass a test, or all if none does. */
  static List<BoundUnit> narrow(List<BoundUnit> units, Predicate<BoundUnit> test) {
    List<BoundUnit> passed = units.size() == 1 ? units : units.stream().filter(test).toList();
    return passed.isEmpty() ? units : passed;
  }

  /** An application may also offer a unit as a SessionFactory bean, which no transaction binds. */
  private List<BoundUnit> find() {
    Set<String> seen = new HashSet<>();
    return Arrays.stream(beans.getBeanNamesForType(EntityManagerFactory.class, false, true))
        .filter(name -> isHibernates(beans.getBean(name, EntityManagerFactory.class)))
        .map(name -> new BoundUnit(name, beans.getBean(name, EntityManagerFactory.class), beans))
        .sorted(
            Comparator.comparing(
                    (BoundUnit unit) -> !(unit.factory() instanceof EntityManagerFactoryInfo))
                .thenComparing(unit -> !isPrimary(unit.beanName())))
        .filter(unit -> seen.add(identityOf(unit.factory())))
        .toList();
  }

  /** Spring's proxy unwraps to itself. */
  private static String identityOf(EntityManagerFactory factory) {
    return factory.unwrap(SessionFactoryImplementor.class).getUuid();
  }

  /** False for another provider's unit, and for a test's mock. */
  static boolean isHibernates(EntityManagerFactory factory) {
    try {
      return factory.unwrap(SessionFactory.class) != null;
    } catch (PersistenceException e) {
      return false;
    }
  }

  private boolean isPrimary(String name) {
    return beans.containsBeanDefinition(name) && beans.getBeanDefinition(name).isPrimary();
  }
}
