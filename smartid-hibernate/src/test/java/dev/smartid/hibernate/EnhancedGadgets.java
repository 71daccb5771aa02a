package dev.smartid.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Basic;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.PostLoad;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;

/** The model of {@link ReadingEnhancedTrashTest}, with the steps that need its classes. */
public final class EnhancedGadgets implements BiConsumer<String, EntityManager> {
  /** Has no {@code equals}. */
  public static class Options implements Serializable {
    public String theme = "dark";
  }

  @SmartEntity
  @Entity(name = "Gadget")
  static class Gadget {
    @Id Long id = 1L;
    @NotVersioned int loads;

    @JdbcTypeCode(SqlTypes.JSON)
    Options options = new Options();

    @Basic(fetch = FetchType.LAZY)
    @JdbcTypeCode(SqlTypes.JSON)
    Options extras = new Options();

    @ElementCollection List<String> notes = new ArrayList<>(List.of("new"));

    @PostLoad
    void loaded() {
      loads++;
    }

    String describe() {
      return options.theme + extras.theme + notes.get(0);
    }

    void change(String field) {
      switch (field) {
        case "options" -> options.theme = "light";
        case "extras" -> extras.theme = "light";
        default -> notes.add("used");
      }
    }
  }

  @Override
  public void accept(String step, EntityManager em) {
    switch (step) {
      case "persist" -> em.persist(new Gadget());
      case "find" -> assertThat(em.find(Gadget.class, 1L)).isNull();
      case "read" ->
          assertThat(em.getReference(Gadget.class, 1L).describe()).isEqualTo("darkdarknew");
      default -> em.getReference(Gadget.class, 1L).change(step);
    }
  }
}
