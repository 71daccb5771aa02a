package dev.smartid.spring.internal.data;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.VersionDetails;
import dev.smartid.spring.internal.units.ManagedUnit;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.Pageable;
import org.springframework.data.history.Revision;
import org.springframework.data.history.RevisionMetadata;
import org.springframework.data.history.RevisionMetadata.RevisionType;
import org.springframework.data.history.Revisions;
import org.springframework.data.repository.history.RevisionRepository;
import org.springframework.util.NumberUtils;

/** The versions of one repository's entities, as Spring Data's revisions. */
final class DefaultRevisionRepository<T, K, N extends Number & Comparable<N>>
    implements RevisionRepository<T, K, N> {
  private final Supplier<PersistenceUnits> units;
  private final Class<T> type;
  private final Class<N> numberType;

  @SuppressWarnings("unchecked") // the repository declares it
  DefaultRevisionRepository(Supplier<PersistenceUnits> units, Class<T> type, Class<?> numberType) {
    this.units = units;
    this.type = type;
    this.numberType = (Class<N>) numberType;
  }

  @Override
  public Optional<Revision<N, T>> findLastChangeRevision(K id) {
    return read(id, log -> log.page(true, 0, 1).stream().findFirst(), Optional.empty());
  }

  @Override
  public Revisions<N, T> findRevisions(K id) {
    return read(id, log -> Revisions.of(log.page(false, 0, Integer.MAX_VALUE)), Revisions.none());
  }

  @Override
  public Page<Revision<N, T>> findRevisions(K id, Pageable page) {
    boolean newestFirst = VersionOrder.isNewestFirst(page.getSort());
    long offset = page.isPaged() ? page.getOffset() : 0;
    int size = page.isPaged() ? page.getPageSize() : Integer.MAX_VALUE;
    return read(
        id,
        log -> new PageImpl<>(log.page(newestFirst, offset, size), page, log.size()),
        Page.empty(page));
  }

  @Override
  public Optional<Revision<N, T>> findRevision(K id, N number) {
    return read(id, log -> log.find(number.longValue()), Optional.empty());
  }

  private <R> R read(K key, Function<Log, R> work, R unknown) {
    ManagedUnit unit = units.get().ownerOf(type);
    return SmartUnit.of(unit.factory())
        .idOf(type, key)
        .map(id -> unit.read(smart -> work.apply(new Log(smart.history(), id))))
        .orElse(unknown);
  }

  /** The versions of one entity, in one transaction. */
  private final class Log {
    private final History history;
    private final SmartId id;

    Log(History history, SmartId id) {
      this.history = history;
      this.id = id;
    }

    /** Also reads the version before the page's oldest, which tells a restore from an update. */
    List<Revision<N, T>> page(boolean newestFirst, long offset, int size) {
      int before = !newestFirst && offset > 0 ? 1 : 0;
      List<VersionDetails<T>> versions =
          history.details(
              type,
              id,
              new Paging(
                  newestFirst, offset - before, (int) Math.min(Integer.MAX_VALUE, size + 1L)));
      List<Revision<N, T>> revisions = new ArrayList<>();
      for (int i = before; i < versions.size() && i - before < size; i++) {
        int previous = newestFirst ? i + 1 : i - 1;
        EntityVersion version = versions.get(i).version();
        Metadata<N> metadata =
            new Metadata<>(
                NumberUtils.convertNumberToTargetClass(version.number(), numberType),
                version,
                typeOf(
                    version,
                    previous >= 0 && previous < versions.size()
                        ? versions.get(previous).version()
                        : null));
        revisions.add(Revision.of(metadata, versions.get(i).entity()));
      }
      return revisions;
    }

    long size() {
      return history.versions(id, Paging.newest(1)).stream()
          .findFirst()
          .map(last -> offsetOf(last.number()) + 1)
          .orElse(0L);
    }

    Optional<Revision<N, T>> find(long number) {
      return history
          .at(type, id, number)
          .flatMap(found -> page(false, offsetOf(number), 1).stream().findFirst());
    }

    /** Numbers have no gaps, unless a filter hides an earlier entity with the same key. */
    private long offsetOf(long number) {
      long guess = number - history.versions(id, Paging.oldest(1)).get(0).number();
      return history.versions(id, new Paging(false, guess, 1)).stream()
              .anyMatch(version -> version.number() == number)
          ? guess
          : history.versions(id).stream().filter(version -> version.number() < number).count();
    }
  }

  private static RevisionType typeOf(EntityVersion version, @Nullable EntityVersion previous) {
    if (version.status() != EntityVersion.Status.LIVE) {
      return RevisionType.DELETE;
    }
    return version.kind() == EntityVersion.Kind.CREATED
            || (previous != null && previous.status() != EntityVersion.Status.LIVE)
        ? RevisionType.INSERT
        : RevisionType.UPDATE;
  }

  private record Metadata<N extends Number & Comparable<N>>(
      N number, EntityVersion version, RevisionType type) implements RevisionMetadata<N> {
    @Override
    public Optional<N> getRevisionNumber() {
      return Optional.of(number);
    }

    @Override
    public Optional<Instant> getRevisionInstant() {
      return Optional.of(version.at());
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // as Spring Data declares it
    public <D> D getDelegate() {
      return (D) version;
    }

    @Override
    public RevisionType getRevisionType() {
      return type;
    }
  }
}
