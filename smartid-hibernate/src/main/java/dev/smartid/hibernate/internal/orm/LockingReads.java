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
import java.util.Set;
import org.hibernate.query.SelectionQuery;
import org.hibernate.query.sqm.sql.SqmToSqlAstConverter;
import org.hibernate.sql.ast.spi.SqlAstQueryPartProcessingState;
import org.hibernate.sql.ast.tree.select.QuerySpec;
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

  /** The entities that a select locks, where it may name them. Earlier versions lack it. */
  private static final Optional<Method> LOCKED_ROOTS =
      Arrays.stream(QuerySpec.class.getMethods())
          .filter(method -> method.getName().equals("getRootPathsForLocking"))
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

  /**
   * Has the select that is being translated lock all its tables. Hibernate would name those that a
   * subquery among its items selects from, although they need not be the select's own.
   */
  static void lockAllTables(SqmToSqlAstConverter converter) {
    if (converter.getCurrentProcessingState() instanceof SqlAstQueryPartProcessingState state) {
      LOCKED_ROOTS
          .map(getter -> (Set<?>) HibernateVersions.invoke(getter, state.getInflightQueryPart()))
          .ifPresent(Set::clear);
    }
  }

  private static Object allFetches(Method setter) {
    return Arrays.stream(setter.getParameterTypes()[0].getEnumConstants())
        .filter(scope -> scope.toString().equals("INCLUDE_FETCHES"))
        .findFirst()
        .orElseThrow();
  }
}
