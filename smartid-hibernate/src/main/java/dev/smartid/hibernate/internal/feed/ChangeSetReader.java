package dev.smartid.hibernate.internal.feed;

import static java.util.stream.Collectors.groupingBy;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.support.Iterators;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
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

  private final HistoryServices history;
  private final FeedSessions sessions;
  private final List<String> tenants;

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
    List<StoredVersion> page = all.isEmpty() ? List.of() : source.versionsOf(all, null, PAGE);
    Map<String, List<StoredVersion>> ahead =
        page.stream().collect(groupingBy(version -> version.transaction().change()));
    // A full page may lack versions from the time of its last one on.
    Instant cut = page.size() < PAGE ? Instant.MAX : page.get(PAGE - 1).transaction().at();
    List<TransactionInfo> unread = all.stream().filter(each -> !each.at().isBefore(cut)).toList();
    Map<String, Set<String>> owners = unread.isEmpty() ? new HashMap<>() : source.tenantsOf(unread);
    page.forEach(
        version ->
            owners
                .computeIfAbsent(version.transaction().change(), change -> new HashSet<>())
                .add(version.tenant()));

    List<StoredChangeSet> sets = new ArrayList<>();
    for (Step step : steps) {
      TransactionInfo transaction = step.transaction();
      String change = transaction == null ? "" : transaction.change();
      List<FeedTable.Removal> removals =
          step.removals().stream()
              .filter(each -> tenants.isEmpty() || tenants.contains(each.tenant()))
              .toList();
      Set<String> changed = new HashSet<>(owners.getOrDefault(change, Set.of()));
      removals.forEach(each -> changed.add(each.tenant()));
      boolean whole = transaction == null || transaction.at().isBefore(cut);
      sets.add(
          new StoredChangeSet(
              this,
              new Step(transaction, removals, step.after()),
              changed,
              whole ? ahead.getOrDefault(change, List.of()) : null));
    }
    return sets;
  }

  /**
   * Iterates over a transaction's versions.
   *
   * @param ahead all of them, if they have been read
   * @param unstored those that follow the stored ones
   * @param current gives the handler's session, or null once the handler has returned
   */
  Iterator<EntityVersion> versionsOf(
      TransactionInfo transaction,
      @Nullable List<StoredVersion> ahead,
      List<EntityVersion> unstored,
      Supplier<@Nullable SharedSessionContractImplementor> current) {
    Iterator<List<StoredVersion>> pages =
        ahead != null ? List.of(ahead).iterator() : new Pages(transaction, current);
    Iterator<EntityVersion> stored =
        Iterators.flatMap(
            Iterators.flatMap(pages, PartsReader::batches),
            batch -> whole(batch, current).stream().map(StoredVersion::version).toList());
    return Iterators.concat(stored, unstored.iterator());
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

  private final class Pages implements Iterator<List<StoredVersion>> {
    private final TransactionInfo transaction;
    private final Supplier<@Nullable SharedSessionContractImplementor> current;
    private @Nullable StoredVersion last;
    private boolean more = true;

    Pages(
        TransactionInfo transaction, Supplier<@Nullable SharedSessionContractImplementor> current) {
      this.transaction = transaction;
      this.current = current;
    }

    @Override
    public boolean hasNext() {
      return more;
    }

    @Override
    public List<StoredVersion> next() {
      List<StoredVersion> page =
          read(
              current,
              session ->
                  new FeedHistory(history, session, tenants)
                      .versionsOf(List.of(transaction), last, PAGE));
      more = page.size() == PAGE;
      last = more ? page.get(PAGE - 1) : null;
      return page;
    }
  }
}
