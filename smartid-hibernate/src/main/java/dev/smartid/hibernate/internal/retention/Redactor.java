package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.ErasureTable;
import dev.smartid.hibernate.internal.history.HistoryUpkeep;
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
    long versions =
        job.typeNamed(id.type())
            .flatMap(type -> job.storeOf(type).model().rowOf(id))
            .flatMap(row -> job.write(sessions -> redact(sessions, row, paths)))
            .orElseThrow(
                () ->
                    new UnknownIdException(
                        id, "No entity has the id " + id + ", in the trash or outside it."));
    job.advance(Progress.Step.VERSIONS_REDACTED, versions);
    return new RedactReport(versions, 0);
  }

  /**
   * Empty if there is no row, or it is another tenant's. The change is a version too, which is what
   * tells a writer with an older snapshot to read the row anew.
   */
  private Optional<Long> redact(Sessions sessions, RowRef row, List<String> fields) {
    Store store = job.storeOf(row.type());
    RowState state = store.read(sessions, List.of(row), RowLock.EXCLUSIVE).get(row);
    if (state == null) {
      return Optional.empty();
    }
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
    store.amend(sessions, List.of(row), () -> blanker.clear(state));
    RowDocument after = RowDocument.of(store.versions(), session, row);

    Scrubber scrubber = new Scrubber(store.versions(), row.type());
    HistoryUpkeep history = store.history(sessions);
    long count =
        HistoryWalk.rewrite(
            history,
            row.id(),
            version -> {
              // Only a field that the class has dropped may be in the versions alone.
              unseen.removeIf(
                  field ->
                      !scrubber.isVersioned(version, field)
                          && scrubber.without(version, field).isPresent());
              return scrubber.cleared(version, paths, after);
            });
    if (!unseen.isEmpty()) {
      throw new SmartIdException(
          "%s has no field '%s' to redact. Its fields are: %s."
              .formatted(row, unseen.iterator().next(), blanker.knownFields()));
    }

    Evictions.afterCommit(sessions, store, List.of(row), before.tenant());
    ErasureTable.Act act = act(sessions, store);
    act.record(Map.of(row.id().toString(), before.tenant()), names);
    long number =
        history.spans(List.of(row.id())).stream()
            .mapToLong(HistoryUpkeep.Span::last)
            .max()
            .orElse(0);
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
    SmartType type =
        job.typeNamed(typeName.strip())
            .orElseThrow(
                () ->
                    new SmartIdException(
                        "Cannot redact the unknown type '%s'. %s"
                            .formatted(typeName, job.knownTypes())));
    long[] kept = new long[1];
    new HistoryWalk(job, type)
        .forEachPage(
            page -> {
              Tally tally;
              do { // a version that another redaction has changed meanwhile is read again
                boolean recorded = job.done(Progress.Step.VERSIONS_REDACTED) > 0;
                tally = job.write(sessions -> redact(sessions, type, page, path, recorded));
                job.advance(Progress.Step.VERSIONS_REDACTED, tally.rewritten);
              } while (tally.wanted > 0 && !job.options().dryRun());
              kept[0] += tally.kept;
              job.advance(Progress.Step.VERSIONS_READ, tally.read);
            });
    return new RedactReport(job.done(Progress.Step.VERSIONS_REDACTED), kept[0]);
  }

  private record Tally(int read, int wanted, int rewritten, int kept) {}

  /**
   * The record is written with the first change, so that no change is without one. Only the
   * versions that change are locked, as a writer may be adding others.
   */
  private Tally redact(
      Sessions sessions, SmartType type, HistoryWalk.Page page, String path, boolean recorded) {
    Store store = job.storeOf(type);
    HistoryUpkeep history = store.history(sessions);
    Scrubber scrubber = new Scrubber(store.versions(), type);
    List<StoredVersion> read =
        page.read(history).stream()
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
    int rewritten = job.options().dryRun() ? states.size() : history.rewrite(states);
    if (rewritten > 0 && !recorded && !job.options().dryRun()) {
      String tenant =
          type.tenant() == null
              ? Tenants.SHARED
              : Objects.requireNonNullElse(job.tenant(), Tenants.SHARED);
      act(sessions, store).record(Map.of(type.name(), tenant), List.of(path));
    }
    return new Tally(
        read.size(),
        states.size(),
        rewritten,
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
