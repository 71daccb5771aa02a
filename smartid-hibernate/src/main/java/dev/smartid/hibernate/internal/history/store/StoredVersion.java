package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A row of the history table.
 *
 * @param json the entity's state. It lacks the large fields until {@link PartsReader} has read
 *     them.
 * @param block which {@link #BLOCK_SIZE} versions of its transaction it is among, from 0
 * @param mark the mark of the delete that had trashed the entity, or 0
 * @param root the entity that that delete removed
 */
public record StoredVersion(
    SmartId id,
    String tenant,
    long number,
    TransactionInfo transaction,
    int block,
    VersionAction action,
    long mark,
    @Nullable SmartId root,
    String json) {
  /** A search by time sorts no more versions than this to find the newest. */
  public static final int BLOCK_SIZE = 100;

  /** The same version, with its document in another form. */
  public StoredVersion withJson(String other) {
    return new StoredVersion(id, tenant, number, transaction, block, action, mark, root, other);
  }

  /** The same version, under another number. */
  public StoredVersion withNumber(long other) {
    return new StoredVersion(id, tenant, other, transaction, block, action, mark, root, json);
  }

  /** What had become of the entity. */
  public EntityVersion.Status status() {
    if (action == VersionAction.DELETED) {
      return EntityVersion.Status.DELETED;
    }
    return mark == 0 ? EntityVersion.Status.LIVE : EntityVersion.Status.TRASHED;
  }

  /**
   * The version that put the entity into the trash, if this one has it there or deletes it from
   * there. Otherwise this one.
   *
   * @param byNumber the entity's other versions
   */
  public StoredVersion softDelete(LongFunction<Optional<StoredVersion>> byNumber) {
    StoredVersion first = this;
    for (long earlier = number - 1; ; earlier--) {
      StoredVersion before = byNumber.apply(earlier).orElse(null);
      if (before == null) {
        return first;
      }
      if (before.mark != 0
          && (before.mark == first.mark || first.action == VersionAction.DELETED)) {
        first = before;
      } else if (before.action != VersionAction.DELETED || first.mark == 0) {
        return first;
      }
    }
  }

  /** The version as the application sees it, once its document is whole. */
  public EntityVersion version() {
    return new EntityVersion(
            id,
            number,
            transaction.change(),
            transaction.at(),
            transaction.actor(),
            transaction.reason(),
            status(),
            action.kind(),
            json)
        .withAction(action.shown())
        .withCursor(VersionCursor.of(this).text());
  }
}
