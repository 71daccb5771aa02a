package dev.smartid.hibernate.internal.history;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.RowLock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.engine.spi.SessionImplementor;

/** The history as one session sees it. */
public final class DefaultHistory implements History {
  /** The times that every database can compare. */
  private static final Instant EARLIEST = Instant.parse("1600-01-01T00:00:00Z");

  private static final Instant LATEST = Instant.parse("9999-12-30T00:00:00Z");

  private final Versions versions;
  private final SmartModel model;
  private final SessionImplementor session;

  public DefaultHistory(Versions versions, SessionImplementor session) {
    this.versions = versions;
    this.model = versions.model();
    this.session = session;
  }

  @Override
  public List<EntityVersion> versions(SmartId id) {
    return versions(id, Paging.oldest(Integer.MAX_VALUE));
  }

  @Override
  public List<EntityVersion> versions(SmartId id, Paging paging) {
    versions.catchUp(session);
    SmartId stored = model.rowOf(id).map(RowRef::id).orElse(id); // a dropped type keeps its history
    return versions.table().versions(session, stored, paging).stream()
        .map(StoredVersion::version)
        .toList();
  }

  @Override
  public <T> Optional<T> at(Class<T> type, SmartId id, long number) {
    versions.catchUp(session);
    return rowOf(type, id)
        .flatMap(
            row ->
                Optional.ofNullable(
                        versions
                            .table()
                            .byNumber(session, Map.of(row.id(), number), RowLock.NONE)
                            .get(row.id()))
                    .flatMap(stored -> copy(type, row, stored, timeOf(stored.version()))));
  }

  @Override
  public <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time) {
    Instant bound =
        time.isBefore(EARLIEST)
            ? EARLIEST
            : time.isAfter(LATEST) ? LATEST : time.truncatedTo(ChronoUnit.MICROS);
    versions.catchUp(session);
    return rowOf(type, id)
        .flatMap(
            row -> {
              Optional<StoredVersion> found = versions.table().asOf(session, row.id(), bound);
              if (found.isEmpty()) {
                checkCovered(row, time);
              }
              return found
                  .filter(stored -> stored.mark() == 0)
                  .flatMap(stored -> copy(type, row, stored, bound));
            });
  }

  /** Refuses a time before an entity's first version, unless that version is its creation. */
  private void checkCovered(RowRef row, Instant time) {
    List<StoredVersion> first = versions.table().versions(session, row.id(), Paging.oldest(1));
    if (first.isEmpty() && RowState.read(session, model.flavor(), row, RowLock.NONE).isPresent()) {
      throw new HistoryUnavailableException(
          row.id(),
          "%s has no history: its row has not changed since the library began to keep one."
              .formatted(row));
    }
    if (!first.isEmpty() && first.get(0).version().kind() != EntityVersion.Kind.CREATED) {
      throw new HistoryUnavailableException(
          row.id(),
          "The history of %s begins at %s, and the row is older, so its state at %s is not known."
              .formatted(row, first.get(0).version().at(), time));
    }
  }

  private Optional<RowRef> rowOf(Class<?> type, SmartId id) {
    return model
        .rowOf(id)
        .filter(
            row -> {
              Class<?> root = row.type().persister().getMappedClass();
              return type.isAssignableFrom(root)
                  || root.isAssignableFrom(type)
                  || type.isInterface();
            });
  }

  /** A baseline is the state just before its transaction. */
  private static Instant timeOf(EntityVersion version) {
    return version.kind() == EntityVersion.Kind.BASELINE
        ? version.at().minus(1, ChronoUnit.MICROS)
        : version.at();
  }

  private <T> Optional<T> copy(Class<T> type, RowRef row, StoredVersion stored, Instant time) {
    Object copy = new OldCopies(session, new Past(versions, session, time, stored)).copyOf(row);
    return Optional.ofNullable(copy).filter(type::isInstance).map(type::cast);
  }
}
