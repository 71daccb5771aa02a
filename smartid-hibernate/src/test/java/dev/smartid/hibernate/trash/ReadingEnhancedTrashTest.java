package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.fixtures.EnhancedGadgets;
import dev.smartid.hibernate.fixtures.EnhancingLoader;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** {@link ReadingTheTrashTest}, with bytecode enhancement and its lazy fields. */
public class ReadingEnhancedTrashTest extends DatabaseTest {
  private static final Class<?> MODEL =
      new EnhancingLoader(EnhancedGadgets.class).twinOf(EnhancedGadgets.class);

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(MODEL);
  }

  /** Comes before the inherited check, which reads fields directly and so cannot load them. */
  @AfterEach
  void wipe() {
    unit.wipe(database);
  }

  @Test
  @SuppressWarnings("unchecked") // the twin of a class with this interface
  void readingCommitsAndAChangeIsRefused() throws ReflectiveOperationException {
    BiConsumer<String, EntityManager> steps =
        (BiConsumer<String, EntityManager>) MODEL.getConstructor().newInstance();
    tx(em -> steps.accept("persist", em));
    remove(SmartId.parse("gadget@1"));
    tx(em -> steps.accept("find", em));
    tx(em -> steps.accept("read", em));
    for (String field : List.of("options", "extras", "notes")) {
      assertThat(failure(TrashedException.class, em -> steps.accept(field, em)))
          .hasMessageContaining("its " + field);
    }
    assertThat(unit.count("Gadget where loads = 0")).isOne();
  }
}
