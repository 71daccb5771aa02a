package dev.smartid.compatibility;

import dev.smartid.IdempotencyConflictException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Outcome;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.TrashEntry;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Asks an application about its data through the public API, and keeps a line for each answer. */
final class Answers {
  static final Paging ALL = Paging.oldest(1000);

  private final Application application;
  private final List<String> lines = new ArrayList<>();

  Answers(Application application) {
    this.application = application;
  }

  List<String> lines() {
    return lines;
  }

  /** Covers every entity that has versions, and those given. */
  void aboutEverything(SmartId... others) {
    Map<SmartId, List<EntityVersion>> found = application.versions();
    Arrays.stream(others).forEach(id -> found.putIfAbsent(id, List.of()));
    found.forEach(this::aboutEntity);
    new TreeMap<>(SmartUnit.of(application.unit.factory()).types())
        .forEach(
            (type, entityClass) ->
                ask(
                    "trash of " + type,
                    em -> Set.copyOf(SmartSession.of(em).trash().list(entityClass))));
    ask(
        "deletes",
        em -> SmartSession.of(em).trash().deletes(ALL).stream().map(TrashEntry::id).toList());
    ask("tags", em -> SmartSession.of(em).tags().all());
    for (SmartTag tag : application.unit.call(em -> SmartSession.of(em).tags().all())) {
      ask("tagged " + tag.name(), em -> SmartSession.of(em).tags().taggedWith(tag.name()));
    }
    ask("erasures", em -> application.maintenance().erasures(ALL));
  }

  private void aboutEntity(SmartId id, List<EntityVersion> found) {
    ask(
        id + " numbers",
        em -> history(em).versions(id).stream().map(EntityVersion::number).toList());
    ask(
        id + " now",
        em -> Arrays.asList(SmartSession.of(em).find(id), SmartSession.of(em).tags().of(id)));
    for (EntityVersion version : found) {
      long number = version.number();
      String name = id + " " + number;
      ask(name, em -> history(em).versions(id).stream().filter(version::equals).findFirst());
      ask(name + " diff", em -> history(em).diff(id, number - 1, number));
      ask(name + " copy", em -> history(em).at(Object.class, id, number));
    }
    if (!found.isEmpty()) {
      Instant first = found.get(0).at();
      ask(
          id + " before",
          em -> history(em).asOf(Object.class, id, first.minusMillis(1)).isPresent());
      ask(id + " since", em -> history(em).asOf(Object.class, id, first).isPresent());
    }
  }

  /** Repeats a create, with a change to its data. */
  <T> void retry(String name, Function<EntityManager, T> request, Consumer<T> change) {
    ask(
        "retry of " + name,
        em -> {
          T entity = request.apply(em);
          change.accept(entity);
          try {
            Outcome<T> outcome = SmartSession.of(em).persistOnce(entity);
            return (outcome.created() ? "creates " : "replays ")
                + SmartSession.of(em).idOf(outcome.entity());
          } catch (IdempotencyConflictException conflict) {
            return "conflicts with " + conflict.id() + " in " + conflict.fields();
          }
        });
  }

  /** Asks in a transaction of its own, which rolls back. */
  void ask(String question, Function<EntityManager, Object> answer) {
    try (EntityManager em = application.unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      try {
        lines.add(question + " = " + new AnswerText(em).of(() -> answer.apply(em)));
      } finally {
        em.getTransaction().rollback();
      }
    }
  }

  private static History history(EntityManager em) {
    return SmartSession.of(em).history();
  }
}
