package dev.smartid.hibernate.internal.retention.backfill;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.PartsWriter;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionsSetAside;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Batches;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Writes the histories of some entities anew, numbered from 1. The versions that they have are set
 * aside first, where they can still be read, and deleted at the end.
 */
final class BackfillWriter {
  private static final int VERSIONS_AT_ONCE = 1_000;
  private static final int PAGE = 20;

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final HistoryMaintenance maintenance;
  private final VersionsSetAside aside;
  private final boolean dryRun;
  private final List<PartsWriter.Step> steps = new ArrayList<>();
  private final Set<HistoryMaintenance.Span> replaced = new LinkedHashSet<>();
  private long size;

  BackfillWriter(
      HistoryServices history, SharedSessionContractImplementor session, boolean dryRun) {
    this.history = history;
    this.session = session;
    this.maintenance = new HistoryMaintenance(history, session);
    this.aside = new VersionsSetAside(history, session);
    this.dryRun = dryRun;
  }

  /** What takes the whole versions of one entity, given those that it has. */
  Consumer<StoredVersion> historyOf(SmartType type, HistoryMaintenance.@Nullable Span old) {
    return new Consumer<>() {
      private @Nullable StoredVersion last;

      @Override
      public void accept(StoredVersion version) {
        if (dryRun) {
          return;
        }
        if (old != null) {
          replaced.add(old);
        }
        SplitDocument document = history.readerOf(type).split(version.json());
        StoredVersion stored =
            version.withNumber(last == null ? 1 : last.number() + 1).withJson(document.state());
        steps.add(new PartsWriter.Step(last, stored, document.texts()));
        last = stored;
        size += version.json().length();
        if (steps.size() >= VERSIONS_AT_ONCE || size >= Batches.IN_MEMORY) {
          flush();
        }
      }
    };
  }

  /** Reads one or more of the versions that an entity had, from a number on. */
  List<StoredVersion> readOwn(HistoryMaintenance.Span span, long from) {
    long shift = aside.shiftOf(span);
    long to = Math.min(span.last(), from + PAGE - 1);
    List<StoredVersion> page =
        new ArrayList<>(
            maintenance.read(
                new HistoryMaintenance.Cut(span, from + shift, to + shift), RowLock.NONE));
    if (page.size() == to - from + 1) {
      page.sort(Comparator.comparing(StoredVersion::number));
      List<StoredVersion> fitting = PartsReader.batches(page).get(0);
      List<StoredVersion> whole = maintenance.whole(fitting);
      if (whole.size() == fitting.size()) {
        return whole;
      }
    }
    throw new SmartIdException(
        "Some versions of %s are missing, or were removed while the import read them. Pause maintenance, and run the import again."
            .formatted(span.id()));
  }

  void finish() {
    flush();
    aside.delete();
  }

  private void flush() {
    aside.add(replaced);
    history.table(session).insert(steps.stream().map(PartsWriter.Step::version).toList());
    writeParts();
    steps.clear();
    size = 0;
  }

  /** Each round has at most one version of an entity, as its parts build on those before. */
  private void writeParts() {
    Map<LargeField, String> known = new HashMap<>();
    Map<SmartId, Integer> rounds = new HashMap<>();
    Map<Integer, List<PartsWriter.Step>> byRound = new TreeMap<>();
    for (PartsWriter.Step step : steps) {
      String state = step.version().json();
      SplitDocument.largeFieldsOf(state)
          .forEach((path, field) -> known.put(field, requireNonNull(step.texts().get(path))));
      if (!SplitDocument.changedPaths(step.before() == null ? "{}" : step.before().json(), state)
          .isEmpty()) {
        byRound
            .computeIfAbsent(
                rounds.merge(step.version().id(), 1, Integer::sum), round -> new ArrayList<>())
            .add(step);
      }
    }
    PartsWriter parts = new PartsWriter(history, session);
    byRound.values().forEach(round -> parts.append(round, known::get));
  }
}
