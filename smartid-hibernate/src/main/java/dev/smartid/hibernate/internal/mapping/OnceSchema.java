package dev.smartid.hibernate.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.idempotency.FirstCalls;
import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.List;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.RootClass;
import org.hibernate.mapping.UnionSubclass;

/** Adds what derived keys need: the table of first calls, and the constraint on a key field. */
final class OnceSchema {
  private OnceSchema() {}

  /** Runs after the unique constraints have been widened, as a derived key is never freed. */
  static void addTo(List<RootClass> roots, MetadataBuildingContext context, Database database) {
    boolean used = false;
    for (RootClass root : roots) {
      Derivation derivation = requireNonNull(Declaration.of(root)).derivation();
      used |= derivation != null;
      if (derivation != null && derivation.keyField() != null) {
        Column column = root.getProperty(derivation.keyField()).getColumns().get(0);
        root.getSubclassClosure().stream()
            .filter(entity -> entity == root || entity instanceof UnionSubclass)
            .map(PersistentClass::getTable)
            .forEach(
                table ->
                    Additions.uniqueKey(
                        table, UniqueIndex.nameForDerived(table.getName()), column));
      }
    }
    if (used) {
      OwnTable table = new OwnTable(context, database, Derivation.TABLE);
      table.primaryKey(OwnTable.required(table.ascii("derived_key", FirstCalls.KEY_LENGTH)));
      OwnTable.required(table.column("first_call", String.class, database.documentType()));
    }
  }
}
