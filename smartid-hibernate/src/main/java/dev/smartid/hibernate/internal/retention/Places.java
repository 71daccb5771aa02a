package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.history.HistoryUpkeep;
import dev.smartid.hibernate.internal.history.Scrubber;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain Reference#isPlace places} of members that leave for good, in collections whose
 * owners stay.
 */
final class Places {
  private final Store store;
  private final Sessions sessions;
  private final Map<Holder, List<RowRef>> members = new LinkedHashMap<>();

  /** One owner's collection. The owner is null if it is plain. */
  private record Holder(@Nullable RowRef owner, Pointer.Key pointer) {
    PluralAttributeMapping collection() {
      return (PluralAttributeMapping) requireNonNull(pointer.membership()).attribute();
    }
  }

  Places(Store store, Sessions sessions, List<Reference> places) {
    this.store = store;
    this.sessions = sessions;
    for (Reference place : places) {
      members
          .computeIfAbsent(
              new Holder(place.holder(), (Pointer.Key) place.pointer()),
              absent -> new ArrayList<>())
          .add(place.target());
    }
  }

  /**
   * Frees the places while some work deletes the members. Each owner gets a version without them.
   */
  void vacate(Runnable deletion) {
    store.amend(
        sessions,
        members.keySet().stream().flatMap(holder -> Stream.ofNullable(holder.owner)).toList(),
        () -> {
          members.forEach(this::unlink);
          deletion.run();
        });
  }

  /** Takes the members out of their owners' earlier versions too. The owners must be smart. */
  void forget() {
    HistoryUpkeep history = store.history(sessions);
    members.forEach(
        (holder, gone) -> {
          RowRef owner = requireNonNull(holder.owner);
          Scrubber scrubber = new Scrubber(store.versions(), owner.type());
          Set<String> ids = gone.stream().map(row -> row.id().toString()).collect(toSet());
          HistoryWalk.rewrite(
              history,
              owner.id(),
              version -> scrubber.withoutMembers(version, holder.collection(), ids));
        });
  }

  /** The other members keep their positions, which a writer with an older snapshot relies on. */
  private void unlink(Holder holder, List<RowRef> gone) {
    Pointer.Key key = holder.pointer;
    if (key.isListing()) {
      return;
    }
    SharedSessionContractImplementor session = sessions.of(store.factory());
    KeyColumns member = key.key().as(key.site().table(), key.columns());
    Jdbc.batch(
        session,
        "delete from " + member.table() + " where " + member.matches(""),
        gone.stream().map(row -> member.parameters(row.key())).toList());
  }
}
