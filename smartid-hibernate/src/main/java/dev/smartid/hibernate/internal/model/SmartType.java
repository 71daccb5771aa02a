package dev.smartid.hibernate.internal.model;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.Optional;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** One entity hierarchy with {@code @SmartEntity}. */
public final class SmartType {
  private final EntityPersister persister;
  private final Declaration declaration;
  private final KeyKind keyKind;
  private final SqlColumn key;
  private final @Nullable SqlColumn lock;

  SmartType(EntityPersister root, Declaration declaration) {
    this.persister = root;
    this.declaration = declaration;
    this.key = SqlColumn.onlyOf(root.getIdentifierMapping());
    this.keyKind = KeyKind.of(key.mapping().getMappedJavaType().getJavaTypeClass()).orElseThrow();
    this.lock = root.isVersioned() ? SqlColumn.of(root.getVersionMapping()) : null;
  }

  public String name() {
    return declaration.type();
  }

  public Declaration declaration() {
    return declaration;
  }

  /** The persister of the hierarchy's root. */
  public EntityPersister persister() {
    return persister;
  }

  /** The root's table, which has the hidden columns. */
  public String table() {
    return key.table();
  }

  public SqlColumn key() {
    return key;
  }

  /** The {@code @Version} column, if there is one. */
  public @Nullable SqlColumn lock() {
    return lock;
  }

  public boolean isComposed() {
    return declaration.composed() != null;
  }

  /** The row with this value of the {@code @Id}. */
  public RowRef row(Object key) {
    return new RowRef(this, key);
  }

  /** The row whose key the id spells. The caller knows that the id is of this type. */
  public Optional<RowRef> rowSpelledBy(SmartId id) {
    return keyKind.keyOf(id).map(this::row);
  }

  SmartId idOf(Object key) {
    return keyKind.idOf(name(), key);
  }

  @Override
  public String toString() {
    return name();
  }
}
