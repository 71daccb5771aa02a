package dev.smartid.spring.internal.units;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.support.Pages;
import jakarta.persistence.EntityManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.util.ReflectionUtils;

/**
 * Stands for {@link SmartSession} or one of its parts, and makes each call on the entity manager
 * that Spring has bound to the unit it concerns.
 */
public final class BoundCalls implements InvocationHandler {
  /** A read-only transaction keeps these from flushing what an open view has changed. */
  private static final Pattern READS =
      Pattern.compile(
          "find.*|require|resolve|idOf|child|links(From|To)|versions|at|asOf|diff|contains|list|deletes|of(All)?|tag|tagged.*|all");

  private final Units units;
  private final Class<?> type;
  private final Function<EntityManager, Object> target;

  private BoundCalls(Units units, Class<?> type, Function<EntityManager, Object> target) {
    this.units = units;
    this.type = type;
    this.target = target;
  }

  /** A thread-safe session over all units. */
  public static SmartSession session(Units units) {
    return (SmartSession) new BoundCalls(units, SmartSession.class, SmartSession::of).proxy();
  }

  private Object proxy() {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given) {
    @Nullable Object[] arguments = given == null ? new Object[0] : given;
    Class<?> result = method.getReturnType();
    if (arguments.length == 0
        && result.isInterface()
        && result.getPackageName().equals(type.getPackageName())) {
      return new BoundCalls(units, result, em -> requireNonNull(on(em, method))).proxy();
    }
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> type.getSimpleName() + " of the current transaction";
      case "actor", "reason" -> {
        current(method).forEach(em -> on(em, method, arguments));
        yield null;
      }
      case "include" -> include(units.smart(), method, (Supplier<?>) requireNonNull(arguments[0]));
      default -> HandedOut.rebound(route(method, arguments), units);
    };
  }

  private @Nullable Object route(Method method, @Nullable Object[] arguments) {
    if (units.smart().size() > 1 && arguments.length > 0) {
      if (arguments[0] instanceof Collection<?> ids && method.getReturnType() == Map.class) {
        return gather(method, ids, arguments);
      }
      if (arguments[0] instanceof VersionQuery query && arguments[1] instanceof Paging paging) {
        return search(method, query, paging);
      }
      if (type == Trash.class && arguments[0] instanceof Paging paging) {
        return merge(
            units.smart(),
            unit -> call(unit, method, paging.fromStart()),
            entry -> ((TrashEntry<?>) entry).at(),
            paging);
      }
    }
    boolean namesNoEntity =
        Arrays.stream(arguments)
            .noneMatch(given -> given instanceof SmartId || given instanceof Class);
    return call(
        type == Tags.class && namesNoEntity ? unitOfTags(method) : units.choose(arguments),
        method,
        arguments);
  }

  /** Each unit has tags of its own, and a guess would give a part of the answer for the whole. */
  private BoundUnit unitOfTags(Method method) {
    List<BoundUnit> tagged =
        Units.narrow(units.smart(), unit -> unit.types().containsValue(TagLink.class));
    List<BoundUnit> meant = Units.narrow(tagged, BoundUnit::isInTransaction);
    if (meant.size() > 1) {
      throw new IllegalTransactionStateException(
          "%s(..) could mean any of the persistence units %s. Call it inside a transaction of one of them."
              .formatted(method.getName(), meant));
    }
    return meant.get(0);
  }

  /** Asks each unit for its own ids. */
  private Map<Object, @Nullable Object> gather(
      Method method, Collection<?> ids, @Nullable Object[] arguments) {
    Map<BoundUnit, List<Object>> byUnit = new LinkedHashMap<>();
    ids.forEach(id -> byUnit.computeIfAbsent(units.choose(id), unit -> new ArrayList<>()).add(id));
    Map<Object, @Nullable Object> found = new HashMap<>();
    byUnit.forEach(
        (unit, own) -> {
          @Nullable Object[] narrowed = arguments.clone();
          narrowed[0] = own;
          found.putAll((Map<?, ?>) requireNonNull(call(unit, method, narrowed)));
        });
    Map<Object, @Nullable Object> ordered = new LinkedHashMap<>();
    ids.stream().filter(found::containsKey).forEach(id -> ordered.put(id, found.get(id)));
    return Collections.unmodifiableMap(ordered);
  }

  private List<?> search(Method method, VersionQuery query, Paging paging) {
    return merge(
        Units.narrow(
            units.smart(), unit -> query.type() == null || unit.types().containsKey(query.type())),
        unit -> call(unit, method, query, paging.fromStart()),
        version -> ((EntityVersion) version).at(),
        paging);
  }

  /** Merges the units' lists by time. Any unit may have all of the items up to the page's end. */
  private static List<?> merge(
      List<BoundUnit> asked,
      Function<BoundUnit, @Nullable Object> listOf,
      Function<Object, Instant> timeOf,
      Paging paging) {
    Stream<Object> candidates =
        asked.stream().flatMap(unit -> ((List<?>) requireNonNull(listOf.apply(unit))).stream());
    return Pages.of(candidates, Comparator.comparing(timeOf), paging);
  }

  private @Nullable Object include(List<BoundUnit> rest, Method method, Supplier<?> work) {
    Supplier<@Nullable Object> inner =
        () -> rest.size() == 1 ? work.get() : include(rest.subList(1, rest.size()), method, work);
    return call(rest.get(0), method, inner);
  }

  /** An open view does not count, as its next transaction may be a repository's read. */
  private List<EntityManager> current(Method method) {
    List<EntityManager> current =
        units.smart().stream()
            .filter(BoundUnit::isInTransaction)
            .map(unit -> requireNonNull(unit.entityManager()))
            .toList();
    if (current.isEmpty()) {
      throw new IllegalTransactionStateException(
          "%s(..) holds for one transaction, and there is none. Call it inside the @Transactional method that makes the change."
              .formatted(method.getName()));
    }
    return current;
  }

  private @Nullable Object call(BoundUnit unit, Method method, @Nullable Object... arguments) {
    return unit.<@Nullable Object>call(
        READS.matcher(method.getName()).matches(), em -> on(em, method, arguments));
  }

  private @Nullable Object on(EntityManager em, Method method, @Nullable Object... arguments) {
    return ReflectionUtils.invokeMethod(method, target.apply(em), arguments);
  }
}
