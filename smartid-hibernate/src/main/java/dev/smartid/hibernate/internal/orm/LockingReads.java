package dev.smartid.hibernate.internal.orm;

import jakarta.persistence.EntityGraph;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.persistence.TypedQuery;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.query.SelectionQuery;
import org.jspecify.annotations.Nullable;

/**
 * Reads that lock all that they fetch. Since Hibernate 7.1, a lock on MySQL names only the root's
 * tables by default, so that the joined ones are read from the snapshot.
 */
public final class LockingReads {
  private static final String FETCH_GRAPH = "jakarta.persistence.fetchgraph";
  private static final String LOCK_SCOPE = "jakarta.persistence.lock.scope";

  /** {@code setLockScope(Locking.Scope)}, which earlier versions lack. */
  private static final Optional<Method> SET_SCOPE =
      Arrays.stream(SelectionQuery.class.getMethods())
          .filter(method -> method.getName().equals("setLockScope"))
          .filter(method -> method.getParameterTypes()[0].getSimpleName().equals("Scope"))
          .findFirst();

  private LockingReads() {}

  /** Finds an entity, and fetches only what a graph names. */
  public static @Nullable Object find(
      EntityManager em, Class<?> type, Object id, LockModeType lock, EntityGraph<?> graph) {
    Map<String, Object> hints = new HashMap<>(Map.of(FETCH_GRAPH, graph));
    SET_SCOPE.ifPresent(setter -> hints.put(LOCK_SCOPE, allFetches(setter)));
    return em.find(type, id, lock, hints);
  }

  /** Runs a query, and fetches only what a graph names. */
  public static <T> List<T> list(TypedQuery<T> query, LockModeType lock, EntityGraph<?> graph) {
    query.setHint(FETCH_GRAPH, graph).setLockMode(lock);
    SET_SCOPE.ifPresent(setter -> HibernateVersions.invoke(setter, query, allFetches(setter)));
    return query.getResultList();
  }

  private static Object allFetches(Method setter) {
    return Arrays.stream(setter.getParameterTypes()[0].getEnumConstants())
        .filter(scope -> scope.toString().equals("INCLUDE_FETCHES"))
        .findFirst()
        .orElseThrow();
  }
}
