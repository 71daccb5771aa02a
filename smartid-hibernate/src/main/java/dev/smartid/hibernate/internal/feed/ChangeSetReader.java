package dev.smartid.hibernate.internal.feed;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.support.Iterators;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Reads the versions of change sets: those of small ones ahead and together, and the others as they
 * are iterated.
 */
final class ChangeSetReader {
  /** How many versions one select reads. */
  private static final int PAGE = 1_000;

  private static final int BLOCKS_OF_PAGE = PAGE / StoredVersion.BLOCK_SIZE;

  private final HistoryServices history;
  private final FeedSessions sessions;
  private final List<String> tenants;

  /** The stored versions of one transaction. */
  interface Pages {
    Iterator<List<StoredVersion>> read(
        Supplier<@Nullable SharedSessionContractImplementor> current);
  }

  /** Takes the tenants whose versions are read, or none for those of all. */
  ChangeSetReader(HistoryServices history, FeedSessions sessions, List<String> tenants) {
    this.history = history;
    this.sessions = sessions;
    this.tenants = tenants;
  }

  /** Returns a change set for each of some hundreds of steps. */
  List<StoredChangeSet> read(SharedSessionContractImplementor session, List<Step> steps) {
    FeedHistory source = new FeedHistory(history, session, tenants);
    List<TransactionInfo> all =
        steps.stream().flatMap(step -> Stream.ofNullable(step.transaction())).toList();
    List<StoredVersion> page = all.isEmpty() ? List.of() : source.firstVersionsOf(all, PAGE);
    Map<String, List<StoredVersion>> ahead =
        page.stream().collect(groupingBy(version -> version.transaction().change()));
    // A full page may lack versions from the time of its last one on.
    Instant cut = page.size() < PAGE ? Instant.MAX : page.get(PAGE - 1).transaction().at();
    List<TransactionInfo> unread = all.stream().filter(each -> !each.at().isBefore(cut)).toList();
    Map<String, FeedHistory.Outline> outlines =
        unread.isEmpty() ? Map.of() : source.outlinesOf(unread);

    List<StoredChangeSet> sets = new ArrayList<>();
    for (Step step : steps) {
      TransactionInfo transaction = step.transaction();
      String change = transaction == null ? "" : transaction.change();
      List<FeedTable.Removal> removals =
          step.removals().stream()
              .filter(each -> tenants.isEmpty() || tenants.contains(each.tenant()))
              .toList();
      FeedHistory.Outline outline = outlines.get(change);
      Set<String> changed = new HashSet<>();
      removals.forEach(each -> changed.add(each.tenant()));
      Pages pages;
      if (outline == null) {
        List<StoredVersion> whole = ahead.getOrDefault(change, List.of());
        whole.forEach(version -> changed.add(version.tenant()));
        pages = current -> List.of(whole).iterator();
      } else {
        changed.addAll(outline.tenants());
        pages = current -> pagesOf(requireNonNull(transaction), outline.lastBlock(), current);
      }
      sets.add(
          new StoredChangeSet(this, new Step(transaction, removals, step.after()), changed, pages));
    }
    return sets;
  }

  /**
   * Iterates over a transaction's versions.
   *
   * @param unstored those that follow the stored ones
   * @param current gives the handler's session, or null once the handler has returned
   */
  Iterator<EntityVersion> versionsOf(
      Pages pages,
      List<EntityVersion> unstored,
      Supplier<@Nullable SharedSessionContractImplementor> current) {
    Iterator<EntityVersion> stored =
        Iterators.flatMap(
            Iterators.flatMap(
                pages.read(current), page -> PartsReader.batches(inOrderOfMoves(page))),
            batch -> whole(batch, current).stream().map(StoredVersion::version).toList());
    return Iterators.concat(stored, unstored.iterator());
  }

  /**
   * An entity that has moved ends for its former tenant before it starts for the next. The blocks
   * have that order, but within one the versions are sorted by tenant.
   */
  private static List<StoredVersion> inOrderOfMoves(List<StoredVersion> page) {
    Map<SmartId, StoredVersion> starts = new HashMap<>();
    Set<StoredVersion> early = new LinkedHashSet<>();
    for (StoredVersion version : page) {
      StoredVersion start = starts.get(version.id());
      if (version.action() == VersionAction.CREATED) {
        starts.put(version.id(), version);
      } else if (version.action() == VersionAction.DELETED
          && start != null
          && !start.tenant().equals(version.tenant())) {
        early.add(start);
      }
    }
    return early.isEmpty()
        ? page
        : Stream.concat(page.stream().filter(each -> !early.contains(each)), early.stream())
            .toList();
  }

  private List<StoredVersion> whole(
      List<StoredVersion> batch, Supplier<@Nullable SharedSessionContractImplementor> current) {
    return batch.stream().allMatch(version -> SplitDocument.largeFieldsOf(version.json()).isEmpty())
        ? batch
        : read(current, session -> new PartsReader(history, session).whole(batch));
  }

  private <T> T read(
      Supplier<@Nullable SharedSessionContractImplementor> current,
      Function<SharedSessionContractImplementor, T> work) {
    SharedSessionContractImplementor session = current.get();
    return session == null ? sessions.call(work) : work.apply(session);
  }

  private Iterator<List<StoredVersion>> pagesOf(
      TransactionInfo transaction,
      int lastBlock,
      Supplier<@Nullable SharedSessionContractImplementor> current) {
    return IntStream.iterate(0, first -> first <= lastBlock, first -> first + BLOCKS_OF_PAGE)
        .mapToObj(
            first ->
                read(
                    current,
                    session ->
                        new FeedHistory(history, session, tenants)
                            .versionsOf(transaction, first, first + BLOCKS_OF_PAGE)))
        .iterator();
  }
}
