package dev.smartid.hibernate.orm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.TagFilter;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Every call of the API refuses a null by its parameter's name, before it does anything. */
class NullArgumentTest extends DatabaseTest {
  private static final SmartId ID = SmartId.of("note", 1);

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id Long id = 1L;
    String words;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", "true");
  }

  @Test
  void eachParameterOfEachMethod() {
    save(new Note());
    tx(
        em -> {
          SmartSession smart = smart(em);
          Map<Class<?>, Object> api =
              Map.of(
                  SmartSession.class, smart,
                  History.class, smart.history(),
                  Trash.class, smart.trash(),
                  Tags.class, smart.tags(),
                  SmartMaintenance.class, SmartMaintenance.of(unit.factory()),
                  Importer.class, Importer.of(unit.factory(), Note.class),
                  SmartUnit.class, SmartUnit.of(unit.factory()),
                  VersionQuery.class, VersionQuery.all(),
                  TagFilter.class, TagFilter.allOf("a"));
          List<String> faults = new ArrayList<>();
          api.forEach(
              (type, target) ->
                  Stream.of(type.getDeclaredMethods())
                      .filter(method -> Modifier.isPublic(method.getModifiers()))
                      .filter(method -> !method.getName().equals("equals"))
                      .forEach(method -> callWithNulls(em, target, method, faults)));
          assertThat(faults).isEmpty();
          assertThat(em.getTransaction().getRollbackOnly()).isFalse();
        });
    assertThat(unit.count("smartid_history")).isEqualTo(1);
  }

  @Test
  void nullsInsideAnArgument() {
    save(new Note());
    tx(
        em -> {
          Tags tags = smart(em).tags();
          assertThatThrownBy(() -> tags.set(ID, Collections.singletonMap(null, Map.of())))
              .hasMessage("dataByName must not contain null");
          assertThatThrownBy(() -> tags.set(ID, Collections.singletonMap("a", null)))
              .hasMessage("dataByName must not contain null");
        });
    ImportReport report =
        Importer.of(unit.factory(), Note.class)
            .run(Stream.of("a"), text -> null, (text, note) -> {});
    assertThat(report.failures()).singleElement().asString().contains("id");
  }

  @Test
  void oddNumbersTimesAndIds() {
    save(new Note());
    tx(
        em -> {
          History history = smart(em).history();
          for (long number : new long[] {-1, 0, Long.MIN_VALUE, Long.MAX_VALUE}) {
            assertThat(history.at(Note.class, ID, number)).isEmpty();
            causeOf(
                HistoryUnavailableException.class, () -> history.revert(Note.class, ID, number));
            causeOf(HistoryUnavailableException.class, () -> history.diff(ID, number, number));
          }
          assertThat(history.asOf(Note.class, ID, Instant.MIN)).isEmpty();
          assertThat(
                  history.find(
                      VersionQuery.all().between(Instant.MIN, Instant.MAX),
                      Paging.oldest(Integer.MAX_VALUE)))
              .hasSize(1);
          Paging far = new Paging(true, Long.MAX_VALUE, Integer.MAX_VALUE);
          assertThat(history.versions(ID, far)).isEmpty();
          assertThat(smart(em).trash().deletes(far)).isEmpty();
          for (String text : List.of("note@x", "note@01", "other@1", "note@note@1", "note@2")) {
            SmartId odd = SmartId.parse(text);
            causeOf(UnknownIdException.class, () -> history.revert(Note.class, odd, 1));
            causeOf(UnknownIdException.class, () -> smart(em).trash().restore(String.class, odd));
          }
          causeOf(UnknownIdException.class, () -> history.revert(Runnable.class, ID, 1));
          causeOf(SmartIdException.class, () -> smart(em).trash().replace("text"));
          causeOf(SmartIdException.class, () -> smart(em).trash().list(String.class));
        });
  }

  private void callWithNulls(EntityManager em, Object target, Method method, List<String> faults) {
    Class<?>[] types = method.getParameterTypes();
    Set<String> named = new HashSet<>();
    for (int i = 0; i < types.length; i++) {
      if (types[i].isPrimitive()
          || method.getAnnotatedParameterTypes()[i].isAnnotationPresent(Nullable.class)) {
        continue;
      }
      Object[] arguments = Stream.of(types).map(type -> sampleOf(type, em)).toArray();
      arguments[i] = null;
      String message = failureOf(target, method, arguments);
      if (!message.matches("\\w+ must not be null") || !named.add(message)) {
        faults.add(method + ", parameter " + i + ": " + message);
      }
      if (types[i] == Collection.class || types[i].isArray()) {
        arguments[i] =
            types[i].isArray()
                ? Array.newInstance(types[i].getComponentType(), 1)
                : Collections.singleton(null);
        message = failureOf(target, method, arguments);
        if (!message.matches("\\w+ must not contain null")) {
          faults.add(method + ", inside parameter " + i + ": " + message);
        }
      }
    }
  }

  private static String failureOf(Object target, Method method, Object[] arguments) {
    try {
      return "returned " + method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      return String.valueOf(e.getCause().getMessage());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private Object sampleOf(Class<?> type, EntityManager em) {
    Consumer<Object> consumer = value -> {};
    BiConsumer<Object, Object> biConsumer = (first, second) -> {};
    Importer.Fill<Object, Object> fill = (first, second, third) -> {};
    Function<Object, Object> function = value -> ID;
    Supplier<Object> supplier = () -> ID;
    return type.isPrimitive()
        ? 1
        : Stream.of(
                new Note(),
                ID,
                "words",
                new String[] {"words"},
                Note.class,
                Instant.EPOCH,
                Paging.oldest(1),
                VersionQuery.all(),
                EntityVersion.Action.EDITED,
                OnConflict.FAIL,
                new EntityVersion.Action[0],
                TagFilter.allOf("a"),
                List.of(),
                Map.of(),
                Stream.of(),
                em,
                unit.factory(),
                em.getCriteriaBuilder(),
                em.getCriteriaBuilder().createQuery().from(Note.class),
                consumer,
                biConsumer,
                fill,
                function,
                supplier)
            .filter(type::isInstance)
            .findFirst()
            .orElseThrow(() -> new AssertionError("No sample of " + type));
  }
}
