package dev.smartid.hibernate.internal.retention;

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
record Reference(RowRef target, @Nullable Object holderKey, Pointer pointer) {
  /** The holder, if it is a smart entity. */
  @Nullable RowRef holder() {
    SmartType type = pointer.site().type();
    return type == null || holderKey == null ? null : type.row(holderKey);
  }

  Hold hold() {
    Site site = pointer.site();
    RowRef holder = holder();
    EntityPersister root = site.root();
    String who =
        holder != null
            ? holder.toString()
            : root == null || holderKey == null
                ? "A row of " + site.table()
                : "The " + root.getMappedClass().getSimpleName() + " " + holderKey;
    return new Hold(
        target.id(),
        Hold.Kind.ROW,
        holder == null ? null : holder.id(),
        "%s refers to %s through %s.".formatted(who, target, site.name()));
  }
}
