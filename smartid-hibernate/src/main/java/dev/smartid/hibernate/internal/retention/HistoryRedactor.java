package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.HistoryUpkeep;
import dev.smartid.hibernate.internal.history.Scrubber;
import dev.smartid.hibernate.internal.history.StoredVersion;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Takes a field out of every version of a type, page by page. It leaves the rows alone. */
public final class HistoryRedactor {
  private final Job job;

  private record Tally(int read, int wanted, int rewritten, int kept) {}

  public HistoryRedactor(Job job) {
    this.job = job;
  }

  public RedactReport redact(String typeName, String field) {
    String path = Redactor.pathOf(field);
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
      store
          .act(sessions, SmartEvent.Kind.REDACTED, job.options())
          .record(Map.of(type.name(), tenant), List.of(path));
    }
    return new Tally(
        read.size(),
        states.size(),
        rewritten,
        (int) last.stream().filter(stored -> scrubber.hasValue(stored.version(), path)).count());
  }
}
