package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * One row's reference to a smart entity.
 *
 * @param holderKey the key of the entity whose row it is, if that is known
 */
record ReferringRow(RowRef target, @Nullable Object holderKey, ReferencePath pointer, Sight sight) {
  /** What a call can see of the holder. */
  enum Sight {
    VISIBLE,
    /** It is a plain entity that a filter may hide, so its key is not told. */
    UNCHECKED,
    /** It holds the target, but may be neither named nor changed. */
    HIDDEN,
    /** Row-level security keeps the table from being searched, so there may be a holder. */
    UNKNOWN
  }

  ReferringRow(RowRef target, @Nullable Object holderKey, ReferencePath pointer) {
    this(target, holderKey, pointer, Sight.VISIBLE);
  }

  ReferringRow with(Sight other) {
    return new ReferringRow(target, holderKey, pointer, other);
  }

  /** What to report for a holder that may not be named. */
  static Hold hiddenHold(SmartId held) {
    return new Hold(
        held,
        Hold.Kind.ROW,
        null,
        "%s is held by an entity that a filter or row-level security hides.".formatted(held));
  }

  /** The holder, if it is a smart entity. */
  @Nullable RowRef holder() {
    SmartType type = pointer.site().type();
    return type == null || holderKey == null ? null : type.row(holderKey);
  }

  /**
   * Whether it is only the place that a collection keeps for its member. With a join column, that
   * lies in the member's own row. The link to a trashed member is hidden from the application,
   * which has no way to remove it.
   */
  boolean isPlace(boolean targetIsTrashed) {
    return sight != Sight.HIDDEN
        && pointer instanceof ReferencePath.Key key
        && key.membership() != null
        && holderKey != null
        && (key.isListing() || targetIsTrashed);
  }

  /**
   * Whether it is the place of a trashed member that no foreign key would have kept from a delete.
   */
  boolean isLoosePlace() {
    return sight != Sight.HIDDEN
        && pointer instanceof ReferencePath.Key key
        && key.membership() != null
        && (key.isListing()
            || key.membership()
                .attribute()
                .getAttributeMetadata()
                .getCascadeStyle()
                .hasOrphanDelete());
  }

  Hold hold() {
    ReferencingTable site = pointer.site();
    if (sight == Sight.HIDDEN) {
      return hiddenHold(target.id());
    }
    if (sight == Sight.UNKNOWN) {
      return new Hold(
          target.id(),
          Hold.Kind.ROW,
          null,
          "Row-level security may hide rows of %s that refer to %s through %s; run maintenance as a role that bypasses it."
              .formatted(site.table(), target, site.name()));
    }
    RowRef holder = holder();
    EntityPersister root = site.root();
    String who =
        holder != null
            ? holder.toString()
            : root == null || holderKey == null || sight == Sight.UNCHECKED
                ? "A row of " + site.table()
                : "The " + root.getMappedClass().getSimpleName() + " " + holderKey;
    return new Hold(
        target.id(),
        Hold.Kind.ROW,
        holder == null ? null : holder.id(),
        "%s refers to %s through %s.".formatted(who, target, site.name()));
  }
}
