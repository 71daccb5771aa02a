package dev.smartid.hibernate.internal.history.read;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.read.PastStates.State;
import dev.smartid.hibernate.internal.history.read.VisibleHistory.At;
import dev.smartid.hibernate.internal.model.SmartType;
import jakarta.persistence.PersistenceException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.FetchTiming;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * Reads the states that some historical entities load along with their own, with a few statements
 * for each step of the way and none for each entity.
 */
final class EagerTargets {
  private final PastStates states;
  private final WrapperOptions options;
  private final Set<At> seen = new HashSet<>();
  private Set<At> next = new HashSet<>();

  EagerTargets(PastStates states, WrapperOptions options) {
    this.states = states;
    this.options = options;
  }

  void add(State state, Instant time) {
    addAll(state.document().schema().members(), state.document().json(), time);
  }

  void read() {
    while (!next.isEmpty()) {
      Set<At> step = next;
      next = new HashSet<>();
      states.read(step);
      step.forEach(at -> states.of(at).ifPresent(state -> add(state, at.time())));
    }
  }

  private void addAll(List<FieldMapping.Member> members, Map<?, ?> json, Instant time) {
    for (FieldMapping.Member member : members) {
      try {
        add(member.field(), json.get(member.name()), time);
      } catch (IllegalArgumentException
          | ClassCastException
          | DateTimeException
          | InvalidSmartIdException
          | PersistenceException unfit) {
        // Whatever decodes the field reports it by name.
      }
    }
  }

  private void add(FieldMapping field, @Nullable Object json, Instant time) {
    if (json == null) {
      return;
    }
    if (field.forValue(json) instanceof FieldMapping.Reference reference) {
      SmartType type = reference.type();
      if (type != null && !HistoricalEntities.isProxied(reference.target(), reference.lazy())) {
        At target = new At(type.row(reference.decodeKey(json, options)), time);
        if (seen.add(target)) {
          next.add(target);
        }
      }
    } else if (field instanceof FieldMapping.Embedded embedded) {
      addAll(embedded.members(), (Map<?, ?>) json, time);
    } else if (field instanceof FieldMapping.Many many
        && (many.element() instanceof FieldMapping.Embedded
            || many.attribute().getMappedFetchOptions().getTiming() == FetchTiming.IMMEDIATE)) {
      ((List<?>) json).forEach(entry -> add(many.element(), many.elementOf(entry), time));
    }
  }
}
