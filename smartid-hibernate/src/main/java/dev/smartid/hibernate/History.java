package dev.smartid.hibernate;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.InvalidInputException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UndoConflictException;
import dev.smartid.UnknownIdException;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads the versions of entities, trashed ones too.
 *
 * <p>Inside a transaction, each call flushes as a query would, and shows the transaction's own
 * version as it stands. That version can still change or vanish until the commit.
 *
 * <p>An entity that the session's tenant, an enabled filter or row-level security hides is treated
 * as one that never existed. The current row decides this for all its versions. A call by id
 * applies the filters that {@code EntityManager.find} applies, and one that takes a {@link
 * VersionQuery} those of a query. Where several tenants have had one id, a call by that id throws
 * {@link dev.smartid.SmartIdException} in a session of the root tenant.
 *
 * <h2>Numbers and times</h2>
 *
 * <p>The version number decides the order, even if the clock goes back. A transaction's versions
 * have the time of its commit, to the microsecond, or of the first version that had to be written
 * earlier, as for a bulk statement or a read of the history. If the transaction can see a change
 * that another has made since then, the commit gives all its versions a new time and change id. A
 * rollback to a JDBC savepoint discards the versions of the changes that it undoes, and no others.
 *
 * <h2>Outside changes without capture</h2>
 *
 * <p>Native SQL that a transaction runs on a row after its own first change to that row counts as
 * that transaction's work. SQL that a {@code Synchronization} or an event listener runs during the
 * commit may come after the version, and then becomes a baseline later; flush before the commit to
 * include it.
 *
 * <p>A write does not read an unchanged collection of more than 100 elements, and its version
 * repeats that collection from the previous one. A change that SQL has made to it is found by the
 * next write of that collection, and by {@code verify()} and {@code baseline()}. A collection is
 * always read if an earlier model may have stored it differently: if its elements have a
 * {@code @NotVersioned} or {@code @Formula} part, if another field was renamed from its name, or,
 * where a {@link DocumentUpgrade} is registered, unless it is a set or list of entities.
 *
 * <h2>Visibility in special cases</h2>
 *
 * <ul>
 *   <li>The filters of the row's own class apply, including those of a subclass. Filters and
 *       policies on its element collections, join tables and secondary tables do not apply to its
 *       versions.
 *   <li>A composed child or a link is hidden with its parent, source or target, although {@code
 *       find} and HQL apply only its own filters. If it is trashed, or SQL has deleted it, the
 *       parent or target that it had then decides. If that one's versions of the time are pruned,
 *       any filter or policy on its type hides the child.
 *   <li>If an entity's table is a view, the policies of the tables under it apply. Views are
 *       detected at start-up, so restart after replacing a table with a view.
 *   <li>If the row is gone, its history is visible if its last version passes the filters. It is
 *       hidden if a filter reads a column that the version lacks, or if row-level security applies
 *       to the table.
 *   <li>The history of a type that is no longer mapped is hidden while any filter applies to the
 *       call, or row-level security applies to a smart entity or to any table in the history's
 *       schema.
 *   <li>If a new entity has taken the key, the earlier versions are judged like those of a row that
 *       is gone. Each owner sees only their own, which may begin above 1, and {@code diff(id, n -
 *       1, n)} compares the first of them with no entity. That version has the kind {@code CREATED}
 *       after a real delete, and {@code CHANGED} if it took the place of a trashed entity.
 *   <li>If SQL both deletes a row and inserts another with its key, that looks like an update, and
 *       the new row decides for all versions. Erase the old entity before SQL uses its key again.
 * </ul>
 *
 * <p>Under a filter or policy, a call by id takes a few more statements, one of which scans the
 * entity's versions. A search reads up to 500 versions at a time and checks their rows, until its
 * page is full.
 */
public interface History {
  /** Returns all versions of an entity, oldest first. Empty if it has none. */
  List<EntityVersion> versions(SmartId id);

  /** Returns one page of an entity's versions. */
  List<EntityVersion> versions(SmartId id, Paging paging);

  /**
   * Returns one page of the versions of many entities, ordered by time. For the next page of a long
   * list, narrow the query by the last version's {@linkplain EntityVersion#cursor() cursor}.
   *
   * @throws InvalidInputException for a path, value, class or cursor that cannot be right
   * @throws HistoryUnavailableException if the query asks what a version has changed, and the one
   *     before it has been pruned
   */
  List<EntityVersion> find(VersionQuery query, Paging paging);

  /**
   * Returns all the versions that a query selects, oldest first. The stream reads a few hundred at
   * a time, as it is used, which needs the entity manager to be open. It holds nothing open in the
   * database, so it need not be closed, and other statements can run in between. It ends with the
   * time of the version that is the newest at this call, so the caller may write as it reads.
   */
  Stream<EntityVersion> stream(VersionQuery query);

  /**
   * Returns one page of the versions that {@link #find} lists, each with its historical entity and
   * what it changed. It takes no statement for each version.
   *
   * @param type narrows the query to a class. {@code Object.class} takes every type that is mapped.
   */
  <T> List<VersionDetails<T>> details(Class<T> type, VersionQuery query, Paging paging);

  /**
   * Returns one page of an entity's versions, each with its historical entity and what it changed.
   * Empty if the entity is not of the given class.
   */
  <T> List<VersionDetails<T>> details(Class<T> type, SmartId id, Paging paging);

  /**
   * Returns one page of the transactions that wrote a version which a query selects, ordered by
   * time. A baseline does not count, as it is not the work of the transaction that recorded it.
   */
  List<TransactionSummary> transactions(VersionQuery query, Paging paging);

  /**
   * Returns the timeline of one field, oldest first: each version that changed it, with its value
   * before and after. The entity's first version is among them if the field has a value there. What
   * was changed from outside shows as the baseline that found it.
   *
   * @param path as in a {@link VersionQuery}, such as {@code phone} or {@code address.city}
   * @throws InvalidInputException if the type never had the field, or the history leaves it out
   * @throws HistoryUnavailableException if versions of the entity have been pruned
   */
  List<FieldChange> changes(SmartId id, String path);

  /**
   * Like {@link #changes(SmartId, String)}, for the versions after a given one. That must be kept,
   * but those before it may have been pruned.
   */
  List<FieldChange> changes(SmartId id, String path, long afterVersion);

  /**
   * Returns the version that last changed each field, by its path as {@link #diff} has it, sorted.
   * A field that never had a value is left out. If the entity has taken the key of another, only
   * its own versions count.
   *
   * @throws HistoryUnavailableException if a field's last change may have been pruned
   */
  Map<String, EntityVersion> blame(SmartId id);

  /**
   * Like {@link #blame(SmartId)}, for the fields that have changed after a given version. That must
   * be kept, but those before it may have been pruned.
   */
  Map<String, EntityVersion> blame(SmartId id, long afterVersion);

  /**
   * Returns a historical entity: a detached instance with the state of one version, even a trashed
   * one.
   *
   * <p>Its associations lead to historical entities as of that version's time. They load when first
   * used, which needs the entity manager to be open. An association to a class without
   * {@code @SmartEntity} leads to the managed entity as it is now.
   *
   * <p>If such an entity has been deleted, a collection leaves it out, an eager to-one is null, and
   * a lazy one throws on use. Collections also leave out entities that are hidden from the session,
   * or that a {@code @Filter} on the collection rejects. A to-one to a hidden entity is null, or
   * throws {@link UnknownIdException} on use if it is a lazy proxy. Associations are Hibernate's
   * own proxies and collections, so {@code Hibernate.initialize} loads them.
   *
   * <p>Formulas, {@code @PostLoad}, and the order and restrictions of collections apply as in a
   * load at that time. The database computes them, which takes further statements. A
   * {@code @NotVersioned} field, or one that was added since, has the value that the constructor
   * gives it; an added field inside an embeddable is null, or a primitive's zero.
   *
   * <p>For an id of any type, pass {@code Object.class}, here as to {@link #asOf} and {@link
   * #revert}.
   *
   * @return empty if there has been no such version, or the entity is not of the given class
   * @throws HistoryUnavailableException if the version has been pruned. An association whose
   *     target's version of that time has been pruned throws it too: on use, or here if no proxy
   *     can stand in.
   */
  <T> Optional<T> at(Class<T> type, SmartId id, long number);

  /**
   * Returns a historical entity, as {@link #at} does, for the highest version whose time is not
   * later than the given one.
   *
   * @return empty if the entity did not exist at that time, or was in the trash
   * @throws HistoryUnavailableException if the version of that time has been pruned, or the row is
   *     older than its history
   */
  <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time);

  /**
   * Opens a read-only entity manager in which everything is as it was at a time: {@code find}, HQL
   * and Criteria queries, lazy loading, and the tags and links of its {@link SmartSession}. The
   * caller must close it.
   *
   * <p>What has no history shows as it is now: entities without {@code @SmartEntity} or with {@code
   * Keep.TRASH}, and {@code @NotVersioned} fields. It starts with this session's tenant and enabled
   * filters, and today's rows decide what those hide. It neither reads nor fills a cache.
   *
   * <p>It takes a connection of its own at its first statement, and sees what was committed by
   * then. Under row-level security it uses this session's connection, and works only until this
   * session's transaction ends.
   *
   * <p>Its queries throw {@link HistoryUnavailableException} if the history of a type that they
   * read does not reach back to the time. A write, a lock and native SQL throw {@link
   * SmartIdException}.
   */
  EntityManager open(Instant time);

  /**
   * Lists the fields in which two versions differ, by path. Either may be the older. The
   * {@code @Version} value, the timestamps that Hibernate sets on every update, and Spring Data's
   * {@code @LastModifiedDate} and {@code @LastModifiedBy} are left out.
   *
   * <p>Version 0 stands for no entity, so {@code diff(id, 0, n)} lists every field that has a value
   * in version {@code n}, and {@code diff(id, n - 1, n)} works for the first version too.
   *
   * <p>A field that one of the versions lacks counts as null there.
   *
   * @throws HistoryUnavailableException if the entity lacks either version
   */
  List<Change> diff(SmartId id, long from, long to);

  /**
   * Gives a live entity the state of an earlier version, as an ordinary change that appends a
   * version. It needs a transaction, and flushes it.
   *
   * <p>It leaves alone {@code @NotVersioned} fields, fields that look like secrets, fields added
   * since, inverse collections and read-only columns. It brings nothing out of the trash, so a
   * collection gets back only those of its members that are live. A child that it gives up, and
   * cascades remove to, is removed. To revert the children too, use {@link #revertAll}.
   *
   * <ul>
   *   <li>A child that it gives up is removed only if it belonged to this owner alone, or is newer
   *       than the version.
   *   <li>A one-to-many with a join column takes its members back from other owners, unless the
   *       session may not see that owner.
   *   <li>In an element that returns to a collection, a field that looks like a secret is null.
   *   <li>It reverts a row that its {@code @SQLRestriction} hides, and the whole of a collection
   *       that a filter narrows.
   *   <li>If a {@code @PreUpdate} overwrites a reverted field and the entity has a
   *       {@code @PostLoad}, it sets the field again, runs {@code @PostLoad} and updates once more.
   *       So a field that is mirrored in a transient one is reverted, while one that
   *       {@code @PreUpdate} always sets keeps its new value.
   * </ul>
   *
   * <p>The following are rejected before anything changes, and the transaction can continue. Any
   * later failure marks it for rollback. No error names an entity that the session may not see;
   * {@code blocker()} is then the reverted entity itself.
   *
   * <ul>
   *   <li>{@link RestoreConflictException}: another row, even a trashed one, holds a unique value
   *       of the version, or another owner has one of its one-to-many members in a join table.
   *       Change the {@code blocker()} first.
   *   <li>{@link TrashedException}: a to-one, or an owner's join column, would get a new reference
   *       to a trashed entity. Restore that first, or revert inside {@link Trash#include}.
   *   <li>{@link SmartIdException}: the version refers to a deleted entity without
   *       {@code @SmartEntity}, or to an erased one whose id another has taken, even as a member of
   *       a collection; or a to-one or id field names an erased entity. Insert the deleted entity
   *       again, or copy fields from a historical entity.
   *   <li>{@link SmartIdException}: a collection would change, and its {@code @SQLRestriction}
   *       hides an old or a current member. Change that member first.
   *   <li>{@link SmartIdException}: an {@code @Immutable} entity would change. Use a bulk {@code
   *       update}.
   * </ul>
   *
   * @return the managed entity
   * @throws TrashedException if the entity is in the trash or, outside {@link Trash#include}, that
   *     version refers to one that is
   * @throws RestoreConflictException if another entity has one of that version's unique values;
   *     nothing is then reverted
   * @throws UnknownIdException if no entity of the class has the id
   * @throws HistoryUnavailableException if it lacks that version
   * @throws SmartIdException if that version refers to an entity that is gone for good, even if
   *     another has taken its id, or has a value that no longer fits its field; nothing is then
   *     reverted
   */
  <T> T revert(Class<T> type, SmartId id, long number);

  /**
   * Puts an entity and all that it cascades remove to back to one time, as one ordinary change. It
   * needs a transaction, and flushes it.
   *
   * <p>Each entity that belonged to it then gets its state of that time, and returns if it has been
   * removed since. So does the entity itself. Later children are removed, but one that has come
   * from another owner goes back there if its own field says so. Composed children, links and tags
   * count as children. Secrets, {@code @NotVersioned} fields and what the session's queries would
   * not show stay as they are.
   *
   * <p>It overwrites later changes, and otherwise refuses what {@link #revert} refuses, with the
   * same exceptions. Nothing is then reverted.
   *
   * @return the managed entity
   * @throws UnknownIdException if no entity of the class has the id
   * @throws HistoryUnavailableException if the entity did not exist or was in the trash at that
   *     time, or if its history or that of a type of its children does not reach back so far
   */
  <T> T revertAll(Class<T> type, SmartId id, Instant time);

  /**
   * Takes back the versions that a query selects, and keeps what came after them. It needs a
   * transaction, flushes it, and is an ordinary change in it.
   *
   * <p>An edit is undone field by field, and a collection member by member. A created entity is
   * removed, and a removed one returns. With {@link VersionQuery#changed}, only that field is taken
   * back. Secrets, {@code @NotVersioned} fields and entities without a history stay as they are.
   *
   * @throws UndoConflictException if a later change, or anything else, is in the way; nothing is
   *     then undone, and the transaction can go on. Any other failure of a write marks it for
   *     rollback.
   * @throws InvalidInputException if the query selects everything
   */
  default UndoReport undo(VersionQuery query) {
    return undo(query, OnConflict.FAIL);
  }

  /** Like {@link #undo(VersionQuery)}, with a choice of what to do about conflicts. */
  UndoReport undo(VersionQuery query, OnConflict onConflict);

  /**
   * Reports what {@link #undo(VersionQuery)} would do now, or the conflicts for which it would
   * throw. It flushes as a query would, writes nothing else, and needs no transaction.
   */
  default UndoReport previewUndo(VersionQuery query) {
    return previewUndo(query, OnConflict.FAIL);
  }

  /** Like {@link #previewUndo(VersionQuery)}, for {@link #undo(VersionQuery, OnConflict)}. */
  UndoReport previewUndo(VersionQuery query, OnConflict onConflict);
}
