package dev.smartid.hibernate.internal.retention;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.ErasureTable;
import dev.smartid.hibernate.internal.history.HistoryUpkeep;
import dev.smartid.hibernate.internal.history.Journal;
import dev.smartid.hibernate.internal.history.RowDocument;
import dev.smartid.hibernate.internal.history.Scrubber;
import dev.smartid.hibernate.internal.history.StoredVersion;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.sql.RowLock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Clears fields from versions, which it rewrites in place. */
public final class Redactor {
  private static final Pattern PATH =
      Pattern.compile("[\\p{javaJavaIdentifierPart}.&&[^\\p{Cntrl}]]{1,255}");

  private final Job job;

  public Redactor(Job job) {
    this.job = job;
  }

  /** Clears fields of one entity, in its row and its versions, in one transaction. */
  public RedactReport redact(SmartId id, List<String> fields) {
    if (fields.isEmpty()) {
      throw new IllegalArgumentException("Name at least one field to redact.");
    }
    List<String> paths = fields.stream().map(Redactor::pathOf).distinct().toList();
    long versions = job.write(sessions -> redactInEachUnit(sessions, id, paths));
    job.advance(Progress.Step.VERSIONS_REDACTED, versions);
    return new RedactReport(versions, 0);
  }

  private long redactInEachUnit(Sessions sessions, SmartId id, List<String> paths) {
    List<Long> counts = new ArrayList<>();
    for (Store store : job.stores()) {
      for (RowState state :
          store
              .read(sessions, store.model().rowOf(id).stream().toList(), RowLock.EXCLUSIVE)
              .values()) {
        redact(sessions, state, paths).ifPresent(counts::add);
      }
    }
    return counts.stream()
        .reduce(Long::sum)
        .orElseThrow(
            () ->
                new UnknownIdException(
                    id, "No entity has the id " + id + ", in the trash or outside it."));
  }

  /**
   * Empty if the row is another tenant's. The change is a version too, which is what tells a writer
   * with an older snapshot to read the row anew.
   */
  private Optional<Long> redact(Sessions sessions, RowState state, List<String> fields) {
    RowRef row = state.row();
    Store store = job.storeOf(row.type());
    SharedSessionContractImplementor session = sessions.of(store.factory());
    RowDocument before = RowDocument.of(store.versions(), session, row);
    if (!job.covers(before.tenant())) {
      return Optional.empty();
    }
    RowBlanker blanker = new RowBlanker(store.model(), session, row, before.entity());
    List<String> names = new ArrayList<>();
    Set<String> unseen = new LinkedHashSet<>();
    for (String field : fields) {
      Optional<String> known = blanker.choose(field);
      names.add(known.orElse(field));
      if (known.isEmpty()) {
        unseen.add(field);
      }
    }
    List<String> paths = Stream.concat(blanker.paths().stream(), unseen.stream()).toList();
    forgetFirstCall(store, session, row, paths);
    Journal journal = store.versions().journal(session);
    journal.changing(List.of(row));
    blanker.clear(state);
    journal.write();
    RowDocument after = RowDocument.of(store.versions(), session, row);

    Scrubber scrubber = new Scrubber(store.versions(), row.type());
    HistoryUpkeep history = store.history(sessions);
    long count = 0;
    long last = 0;
    for (HistoryUpkeep.Span span : history.spans(List.of(row.id()))) {
      for (HistoryUpkeep.Cut cut : HistoryWalk.cuts(span, span.last(), HistoryWalk.PAGE)) {
        Map<StoredVersion, String> states = new LinkedHashMap<>();
        for (StoredVersion stored : history.read(cut, RowLock.EXCLUSIVE)) {
          EntityVersion version = stored.version();
          // Only a field that the class has dropped may be in the versions alone.
          unseen.removeIf(
              field ->
                  !scrubber.isVersioned(version, field)
                      && scrubber.without(version, field).isPresent());
          scrubber.cleared(version, paths, after).ifPresent(json -> states.put(stored, json));
          last = Math.max(last, version.number());
        }
        history.rewrite(states);
        count += states.size();
      }
    }
    if (!unseen.isEmpty()) {
      throw new SmartIdException(
          "%s has no field '%s' to redact. Its fields are: %s."
              .formatted(row, unseen.iterator().next(), blanker.knownFields()));
    }

    if (state.isTrashed() && last > Math.max(1, state.counter())) {
      history.dateAsPredecessor(row.id(), last);
    }

    Evictions.afterCommit(sessions, store, List.of(row), before.tenant());
    ErasureTable.Act act = act(sessions, store);
    act.record(Map.of(row.id().toString(), before.tenant()), names);
    long number = last;
    sessions.afterCommit(() -> act.announce(row.id(), number));
    return Optional.of(count);
  }

  /** The first call of a derived key has a digest of each field, and is found by the key. */
  private static void forgetFirstCall(
      Store store, SharedSessionContractImplementor session, RowRef row, List<String> paths) {
    Derivation derivation = row.type().declaration().derivation();
    Set<String> fields =
        paths.stream()
            .map(path -> path.split("\\.", -1)[0])
            .collect(Collectors.toCollection(HashSet::new));
    if (derivation != null && fields.contains(derivation.keyField())) {
      store.firstCalls().delete(session, List.of(row));
    } else {
      store.firstCalls().forget(session, List.of(row), fields);
    }
  }

  /** Takes a field out of every version of a type, page by page. */
  public RedactReport redactHistory(String typeName, String field) {
    String path = pathOf(field);
    List<SmartType> all =
        job.stores().stream().flatMap(store -> store.model().types().stream()).toList();
    List<SmartType> types =
        all.stream().filter(type -> type.name().equals(typeName.strip())).toList();
    if (types.isEmpty()) {
      throw new SmartIdException(
          "Cannot redact the unknown type '%s'. Known types: %s."
              .formatted(
                  typeName, all.stream().map(SmartType::name).distinct().collect(joining(", "))));
    }
    long[] kept = new long[1];
    for (SmartType type : types) {
      long earlier = job.done(Progress.Step.VERSIONS_REDACTED);
      new HistoryWalk(job, type)
          .forEachPage(
              page -> {
                boolean recorded = job.done(Progress.Step.VERSIONS_REDACTED) > earlier;
                Tally tally = job.write(sessions -> redact(sessions, type, page, path, recorded));
                kept[0] += tally.kept;
                job.advance(Progress.Step.VERSIONS_READ, tally.read);
                job.advance(Progress.Step.VERSIONS_REDACTED, tally.rewritten);
              });
    }
    return new RedactReport(job.done(Progress.Step.VERSIONS_REDACTED), kept[0]);
  }

  private record Tally(int read, int rewritten, int kept) {}

  /** The record is written with the first change, so that no change is without one. */
  private Tally redact(
      Sessions sessions, SmartType type, HistoryWalk.Page page, String path, boolean recorded) {
    Store store = job.storeOf(type);
    HistoryUpkeep history = store.history(sessions);
    Scrubber scrubber = new Scrubber(store.versions(), type);
    List<StoredVersion> read =
        page.read(history, job.lock()).stream()
            .filter(stored -> stored.id().type().equals(type.name()) && job.covers(stored.tenant()))
            .toList();
    Map<StoredVersion, String> states = new LinkedHashMap<>();
    read.forEach(
        stored ->
            scrubber.without(stored.version(), path).ifPresent(json -> states.put(stored, json)));

    List<StoredVersion> versioned =
        states.keySet().stream()
            .filter(stored -> scrubber.isVersioned(stored.version(), path))
            .toList();
    Set<StoredVersion> last = history.lastAmong(versioned);
    states.keySet().removeAll(last);
    if (!job.options().dryRun() && !states.isEmpty()) {
      history.rewrite(states);
      if (!recorded) {
        act(sessions, store)
            .record(
                Map.of(
                    type.name(),
                    type.tenant() == null
                        ? Tenants.SHARED
                        : Objects.requireNonNullElse(job.tenant(), Tenants.SHARED)),
                List.of(path));
      }
    }
    return new Tally(
        read.size(),
        states.size(),
        (int) last.stream().filter(stored -> scrubber.hasValue(stored.version(), path)).count());
  }

  private ErasureTable.Act act(Sessions sessions, Store store) {
    return store
        .erasures(sessions)
        .act(SmartEvent.Kind.REDACTED, job.options().actor(), job.options().reason());
  }

  private static String pathOf(String field) {
    if (!PATH.matcher(field.strip()).matches()) {
      throw new IllegalArgumentException(
          "A field to redact is named by its path alone, such as email or address.city.");
    }
    return field.strip();
  }
}
