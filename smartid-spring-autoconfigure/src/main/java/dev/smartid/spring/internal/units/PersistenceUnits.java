package dev.smartid.spring.internal.units;

import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.bridge.SpringBridge;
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
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;

/**
 * The application's persistence units. It finds them at first use, so any bean may depend on it.
 */
public final class PersistenceUnits implements SmartInitializingSingleton {
  private static final Pattern RETENTION_RULE = Pattern.compile("smartid\\.retain\\.([^.]+)\\..+");

  private final ConfigurableListableBeanFactory beans;
  private volatile @Nullable List<ManagedUnit> all;

  public PersistenceUnits(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  /**
   * Refuses the faults that no persistence unit can see alone: one type name for two classes, a
   * retention rule for an unknown type, and a factory that did not get Spring's settings.
   */
  @Override
  public void afterSingletonsInstantiated() {
    Map<String, Class<?>> classes = new TreeMap<>();
    List<String> faults = new ArrayList<>();
    for (ManagedUnit unit : all()) {
      if (!unit.types().isEmpty()
          && !unit.factory().getProperties().containsKey(SettingsPostProcessor.ACTOR)) {
        faults.add(
            "%s: was already built when Spring received it, so it has no actor, listener beans or smartid. properties. Let its bean method return the LocalContainerEntityManagerFactoryBean itself, or give it smartid.actor and any other settings yourself."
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
        .filter(setting -> isRuleForUnknownType(setting, classes.keySet()))
        .forEach(
            setting ->
                faults.add(
                    "%s: no persistence unit has this type. Known types: %s."
                        .formatted(setting, String.join(", ", classes.keySet()))));
    if (!faults.isEmpty()) {
      throw new MappingRefusedException(faults);
    }
  }

  private static boolean isRuleForUnknownType(String setting, Set<String> types) {
    Matcher rule = RETENTION_RULE.matcher(setting);
    return rule.matches()
        && types.stream().noneMatch(rule.group(1).replace("-", "")::equalsIgnoreCase);
  }

  /** Every persistence unit, the primary one first. */
  public List<ManagedUnit> all() {
    List<ManagedUnit> found = all;
    if (found == null) {
      found = find();
      all = found;
    }
    return found;
  }

  /** The persistence unit of a factory, or of a proxy of it. */
  ManagedUnit of(EntityManagerFactory factory) {
    return all().stream()
        .filter(
            unit ->
                SpringBridge.identityOf(unit.factory()).equals(SpringBridge.identityOf(factory)))
        .findFirst()
        .orElseThrow();
  }

  /**
   * The persistence units that have smart entities. If none has, it is the first one, whose calls
   * then fail with an explanation.
   */
  public List<ManagedUnit> withSmartEntities() {
    List<ManagedUnit> smart = prefer(all(), unit -> !unit.types().isEmpty());
    return smart.get(0).types().isEmpty() ? smart.subList(0, 1) : smart;
  }

  /**
   * The persistence unit that owns the ids, classes or entities among a call's arguments. Where
   * several do, or none, it is the one in a transaction, or else the first.
   */
  public ManagedUnit ownerOf(@Nullable Object... arguments) {
    List<ManagedUnit> candidates = withSmartEntities();
    for (Object argument : arguments) {
      if (argument instanceof SmartId id) {
        // Any of them may have tag links, so the type in the next segment decides.
        String[] segments = id.toString().split("@", 3);
        candidates = prefer(candidates, unit -> unit.types().containsKey(segments[0]));
        if (segments.length > 2) {
          candidates = prefer(candidates, unit -> unit.types().containsKey(segments[1]));
        }
      } else if (argument != null) {
        Class<?> given = argument instanceof Class<?> type ? type : argument.getClass();
        candidates =
            prefer(
                candidates,
                unit ->
                    unit.types().values().stream().anyMatch(root -> root.isAssignableFrom(given)));
      }
    }
    return prefer(candidates, ManagedUnit::isInTransaction).get(0);
  }

  /** The persistence units that pass a test, or all if none does. */
  public static List<ManagedUnit> prefer(List<ManagedUnit> units, Predicate<ManagedUnit> test) {
    List<ManagedUnit> passed = units.size() == 1 ? units : units.stream().filter(test).toList();
    return passed.isEmpty() ? units : passed;
  }

  /**
   * An application may also offer one as a SessionFactory bean, to which no transaction is bound.
   */
  private List<ManagedUnit> find() {
    Set<String> seen = new HashSet<>();
    return Arrays.stream(beans.getBeanNamesForType(EntityManagerFactory.class, false, true))
        .filter(name -> isHibernate(beans.getBean(name, EntityManagerFactory.class)))
        .map(name -> new ManagedUnit(name, beans.getBean(name, EntityManagerFactory.class), beans))
        .sorted(
            Comparator.comparing(
                    (ManagedUnit unit) -> !(unit.factory() instanceof EntityManagerFactoryInfo))
                .thenComparing(unit -> !isPrimary(unit.beanName())))
        .filter(unit -> seen.add(SpringBridge.identityOf(unit.factory())))
        .toList();
  }

  /** False for another JPA provider's factory, and for a test's mock. */
  static boolean isHibernate(EntityManagerFactory factory) {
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
