package dev.smartid.hibernate.internal.history;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.sql.Galera;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import dev.smartid.hibernate.internal.transactions.Commits;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.property.access.internal.PropertyAccessStrategyBackRefImpl;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one transaction has touched and that still need their version.
 *
 * <p>Versions are written before the commit, and sooner if the application reads history or the
 * journal grows long. A row that is touched again after that has its version rewritten, so the
 * journal can forget what it has written.
 */
public final class Journal implements TransactionLocal.Value {
  /** With this many rows in the journal, their versions are written at the next chance. */
  private static final int LIMIT = 10_000;

  private final Versions versions;
  private final SharedSessionContractImplementor session;
  private final Counters counters;
  private final Set<RowRef> announced = new LinkedHashSet<>();
  private Map<RowRef, Touch> touched = new LinkedHashMap<>();
  private Events events;
  private boolean collectionsClaimed;
  private boolean completing;
  private Stamp stamp;

  Journal(Versions versions, SharedSessionContractImplementor session) {
    this.versions = versions;
    this.session = session;
    this.counters = new Counters(session, versions.model().flavor());
    this.events = new Events(versions.callbacks());
    this.stamp = new Stamp(versions, session);
  }

  public void actor(String name) {
    stamp.actor(name);
  }

  public void reason(String text) {
    stamp.reason(text);
  }

  /** A row has been inserted, with its first version counted. */
  public void inserted(RowRef row, boolean freshId) {
    Touch touch = touchOf(row);
    touch.created = true;
    touch.counted = 1;
    touch.freshId = freshId;
  }

  /** An entity is about to be inserted, perhaps with the join column of a one-way collection. */
  public void inserting(EntityPersister entity, @Nullable Object[] state) {
    versions
        .backrefsOf(entity)
        .forEach(
            (position, ownerType) -> {
              Object identifier = state[position];
              if (identifier != null && identifier != PropertyAccessStrategyBackRefImpl.UNKNOWN) {
                claim(List.of(ownerType.rowOf(identifier)), true);
              }
            });
  }

  /** This flush will update a row that may have no version yet. Such rows are read together. */
  public void announce(RowRef row) {
    announced.add(row);
  }

  /**
   * A live entity's row is about to be updated.
   *
   * @param dirty the attributes that have changed, or null if any may have
   */
  public void updating(RowRef row, EntityPersister entity, int @Nullable [] dirty) {
    if (announced.isEmpty()) {
      claim(List.of(row), false);
    } else {
      announced.add(row);
      claim(announced, false);
      announced.clear();
    }
    Touch touch = touchOf(row);
    touch.expectsLive = true;
    touch.changedUnversioned |= versions.isUnversioned(entity, dirty);
  }

  /** A statement that is about to change a row will also raise its counter. */
  public void counting(RowRef row) {
    touchOf(row).counted++;
  }

  /** Whether the row's coming version has been counted. */
  public boolean isCounted(RowRef row) {
    return touchOf(row).counted > 0;
  }

  /**
   * Runs a write of one row, which the journal has heard of. If a commit is waiting for nothing
   * else, the row's version may go in the same round trip.
   *
   * @return the row count of the write
   */
  public int send(Sql write, RowRef row) {
    if (isLast(row)) {
      Copier copier = new Copier(versions, session, stamp, events);
      if (copier.canSend(row, touchOf(row))) {
        boolean first = stamp.used() == null;
        int count = copier.sendWith(write, row, touched);
        if (first) { // the time was taken before the row's lock
          if (touched.isEmpty()) {
            stamp.renewAfterWait();
          } else {
            stamp.forget();
          }
        }
        return count;
      }
    }
    return Jdbc.execute(session, write, List.of(), result -> {}).get(0);
  }

  /** Whether {@link #insertReturning} can take a row. */
  public boolean canReturn(RowRef row) {
    return isLast(row)
        && flavor().insertReturnsStoredRow(session.getJdbcServices().getDialect())
        && versions.readerOf(row.type()).canReturn();
  }

  /** Runs a row's insert so that it returns the row, and writes the version. */
  public void insertReturning(Sql insert, RowRef row) {
    RowReader.Row stored = versions.readerOf(row.type()).readReturned(session, insert);
    Galera.check(session, flavor());
    if (writer().writeInserted(stored, row, touchOf(row))) {
      touched.remove(row);
    }
  }

  /** Whether a commit is waiting for nothing but one counted write of a row. */
  private boolean isLast(RowRef row) {
    return touchOf(row).counted == 1
        && touched.size() == 1
        && (completing || Commits.isFlushing(session));
  }

  public SqlFlavor flavor() {
    return versions.model().flavor();
  }

  /** These rows are about to change, live or trashed. */
  public void changing(Collection<RowRef> rows) {
    claim(rows, false);
  }

  /** Like {@link #changing}, for rows whose counters may be known. */
  public void moving(List<RowState> rows) {
    List<RowRef> unknown = new ArrayList<>();
    for (RowState row : rows) {
      if (row.counter() > 0) {
        touchOf(row.row());
      } else {
        unknown.add(row.row());
      }
    }
    claim(unknown, false);
  }

  /** A row has been trashed by the removal of the given entity. */
  public void trashed(RowRef row, SmartId root) {
    touchOf(row).trashedWith = root;
  }

  /** Tags locked rows for a bulk update. The journal must be written, and so empty. */
  public void tag(List<RowState> rows) {
    List<RowRef> unversioned =
        rows.stream().filter(row -> row.counter() == 0).map(RowState::row).toList();
    counters.raise(unversioned);
    writer().writeBaselines(unversioned);
    counters.tag(rows.stream().map(RowState::row).toList());
  }

  /**
   * Takes the tags off rows that a bulk statement has inserted or updated, and writes their
   * versions. In that order, as a trigger may change the rows once more.
   */
  public void writeTagged(List<RowRef> rows, boolean inserted, boolean changedUnversioned) {
    counters.shift(rows, 0);
    for (RowRef row : rows) {
      Touch touch = touchOf(row);
      touch.counted = 1;
      touch.inBulk = true;
      touch.created |= inserted;
      touch.changedUnversioned |= changedUnversioned;
    }
    write();
  }

  /** The flush is over, whether it wrote or not. */
  public void flushed(boolean writeNow) {
    announced.clear();
    collectionsClaimed = false;
    if (writeNow || completing || touched.size() >= LIMIT) {
      write();
    }
  }

  /** Brings the history up to date with the rows. If that fails, the transaction cannot commit. */
  public void write() {
    if (touched.isEmpty()) {
      return;
    }
    Map<RowRef, Touch> due = touched;
    touched = new LinkedHashMap<>();
    try {
      // The writers recover from a broken constraint, so they must meet none but the history's.
      session.getJdbcCoordinator().executeBatch();
      Galera.check(session, flavor());
      counters.countOnce(due);
      new Copier(versions, session, stamp, events).copy(due);
      writer().write(due);
    } catch (RuntimeException e) {
      session.getTransactionCoordinator().getTransactionDriverControl().markRollbackOnly();
      throw e;
    }
  }

  @Override
  public void beforeCompletion() {
    completing = true;
    write();
    stamp.settle();
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    Commit done = stamp.used();
    Events due = events;
    touched.clear();
    announced.clear();
    events = new Events(versions.callbacks());
    collectionsClaimed = false;
    completing = false;
    stamp = new Stamp(versions, session);
    if (successful && done != null) {
      due.deliver(done);
    }
  }

  Events events() {
    return events;
  }

  /** True the first time in each flush. */
  boolean isFirstCollectionWrite() {
    boolean first = !collectionsClaimed;
    collectionsClaimed = true;
    return first;
  }

  @Nullable Touch existingTouch(RowRef row) {
    return touched.get(row);
  }

  Touch touchOf(RowRef row) {
    return touched.computeIfAbsent(row, absent -> new Touch());
  }

  /**
   * Enters rows before their first change, and saves the earlier state of those without a version.
   *
   * @param lock whether to lock the rows now, because the change itself will not
   */
  void claim(Collection<RowRef> rows, boolean lock) {
    List<RowRef> toCount = new ArrayList<>();
    List<RowRef> maybeUnversioned = new ArrayList<>();
    for (RowRef row : rows) {
      if (touched.putIfAbsent(row, new Touch()) == null) {
        EntityEntry entry = row.entryIn(session);
        boolean hasHistory =
            entry != null
                && HiddenColumns.provesHistory(entry.getPersister(), entry.getLoadedState());
        if (!hasHistory) {
          maybeUnversioned.add(row);
        }
        if (lock || !hasHistory) {
          toCount.add(row);
        }
      }
    }
    if (!toCount.isEmpty()) {
      counters.raise(toCount);
      toCount.forEach(row -> touchOf(row).counted = 1);
      writer().writeBaselines(maybeUnversioned).forEach(row -> touchOf(row).counted = 0);
    }
  }

  private VersionWriter writer() {
    return new VersionWriter(versions, session, counters, stamp, events);
  }
}
