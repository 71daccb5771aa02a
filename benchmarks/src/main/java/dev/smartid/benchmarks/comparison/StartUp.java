package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.Entity;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.dynamic.loading.ByteArrayClassLoader;

/** Builds a session factory of many entities, in a warm JVM and without touching the schema. */
final class StartUp {
  /** The others start as plain Hibernate does. JaVers looks at a class when it first meets it. */
  private static final Set<Entrant> ENTRANTS =
      Set.of(
          Entrant.PLAIN, Entrant.ENVERS, Entrant.CHANGELOG, Entrant.SOFT_DELETE, Entrant.SMARTID);

  private StartUp() {}

  static Timings time(Options options) {
    int entities = options.scaled(200);
    Map<Entrant, List<Class<?>>> models = new EnumMap<>(Entrant.class);
    options.contenders().stream()
        .filter(ENTRANTS::contains)
        .forEach(entrant -> models.put(entrant, copies(entrant.entity, entities)));
    Timings timings = new Timings();
    try (Scratch scratch = new Scratch(options.databases().get(0), 1)) {
      Rounds.run(
          options.seconds(),
          Integer.MAX_VALUE,
          List.copyOf(models.keySet()),
          (entrant, round) ->
              timings
                  .of(entities + " entities", entrant)
                  .measure(
                      round,
                      1,
                      () ->
                          entrant
                              .start(scratch, requireNonNull(models.get(entrant)), "none")
                              .close()));
    }
    return timings;
  }

  /** Classes like an entity, under names of their own. */
  private static List<Class<?>> copies(Class<?> entity, int count) {
    Annotation[] marks =
        Stream.of(entity.getAnnotations())
            .filter(annotation -> !(annotation instanceof Entity))
            .toArray(Annotation[]::new);
    Map<String, byte[]> code = new HashMap<>();
    for (int i = 0; i < count; i++) {
      String name = "dev.smartid.benchmarks.generated." + entity.getSimpleName() + i;
      code.put(
          name,
          new ByteBuddy()
              .subclass(entity.getSuperclass())
              .name(name)
              .annotateType(marks)
              .annotateType(AnnotationDescription.Builder.ofType(Entity.class).build())
              .make()
              .getBytes());
    }
    ClassLoader loader = new ByteArrayClassLoader(entity.getClassLoader(), false, code);
    List<Class<?>> classes = new ArrayList<>();
    for (String name : List.copyOf(code.keySet())) {
      try {
        classes.add(loader.loadClass(name));
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException(e);
      }
    }
    return classes;
  }
}
