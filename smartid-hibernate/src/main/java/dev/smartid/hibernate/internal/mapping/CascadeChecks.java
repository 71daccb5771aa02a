package dev.smartid.hibernate.internal.mapping;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.RootClass;

/**
 * Finds the remove cascades between an entity with a trash and one without, where one side would
 * outlive, or be lost by, the other. It follows them on, so that one start names every entity that
 * needs a trash.
 */
final class CascadeChecks {

  private final List<Cascade> cascades = new ArrayList<>();

  /**
   * A cascade between two hierarchies, in either direction.
   *
   * @param how what the field does, such as "cascades remove to Line"
   */
  private record Cascade(String path, String how, RootClass one, RootClass other) {}

  void add(String path, String how, PersistentClass owner, PersistentClass target) {
    cascades.add(new Cascade(path, how, owner.getRootClass(), target.getRootClass()));
  }

  void check(Faults faults) {
    Set<RootClass> needTrash = new HashSet<>();
    Deque<RootClass> open = new ArrayDeque<>();
    Map<RootClass, List<Cascade>> byEntity = new LinkedHashMap<>();
    for (Cascade cascade : cascades) {
      for (RootClass end : List.of(cascade.one, cascade.other)) {
        byEntity.computeIfAbsent(end, absent -> new ArrayList<>()).add(cascade);
      }
    }
    byEntity.keySet().stream().filter(BootModel::hasTrash).forEach(open::add);
    Set<RootClass> done = new HashSet<>();
    while (!open.isEmpty()) {
      RootClass from = open.remove();
      done.add(from);
      for (Cascade cascade : requireNonNull(byEntity.get(from))) {
        RootClass next = cascade.one == from ? cascade.other : cascade.one;
        if (!BootModel.hasTrash(next) && !done.contains(next)) {
          faults.add(cascade.path, describe(cascade, from, next));
          if (needTrash.add(next)) {
            open.add(next);
          }
        }
      }
    }
  }

  private static String describe(Cascade cascade, RootClass from, RootClass deleted) {
    String name = BootModel.nameOf(deleted);
    String condition =
        BootModel.hasTrash(from)
            ? ""
            : " That matters once %s has a trash.".formatted(BootModel.nameOf(from));
    return BootModel.isSmart(deleted)
        ? "%s, but a %s is deleted for good, as it has Keep.HISTORY.%s Give both a trash or neither, or drop the cascade."
            .formatted(cascade.how, name, condition)
        : "%s, but a %s is deleted for good.%s Add @SmartEntity to %2$s, or drop the cascade."
            .formatted(cascade.how, name, condition);
  }
}
