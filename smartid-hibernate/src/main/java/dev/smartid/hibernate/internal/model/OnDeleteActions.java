package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.ForeignKey;

/** What {@code @OnDelete} says about the associations of entities with a trash. */
public final class OnDeleteActions {

  private final MappedTables tables;
  private final Map<SmartType, List<Association>> cascades = new HashMap<>();
  private final Map<SmartType, List<Association>> allCascades = new HashMap<>();

  OnDeleteActions(MappedTables tables, List<Association> associations) {
    this.tables = tables;
    for (Association association : associations) {
      SmartType ownerType = association.ownerType();
      if (ownerType != null && association.kind() != Association.Kind.JOIN_TABLE) {
        add(association.kind() == Association.Kind.TO_ONE ? association : association.reversed());
      }
    }
  }

  /**
   * The foreign keys through which the removal of a parent takes its children to the trash, each as
   * a to-one of the child, whichever side maps it.
   */
  public List<Association> cascadesFrom(SmartType parent) {
    return cascades.getOrDefault(parent, List.of());
  }

  /** Those, and the ones through which the database itself deletes children without a trash. */
  List<Association> allCascadesFrom(SmartType parent) {
    return allCascades.getOrDefault(parent, List.of());
  }

  /** The foreign keys of {@link #cascadesFrom}, by the type of the child. */
  public List<Association> cascadesTo(SmartType child) {
    return cascades.values().stream()
        .flatMap(List::stream)
        .filter(toParent -> child.equals(toParent.ownerType()))
        .toList();
  }

  /** Whether the foreign key of an association lets its target be deleted. */
  public boolean allowsDelete(Association association) {
    return actionOf(association)
        .filter(action -> action != OnDeleteAction.NO_ACTION && action != OnDeleteAction.RESTRICT)
        .isPresent();
  }

  private void add(Association toParent) {
    SmartType child = requireNonNull(toParent.ownerType());
    KeyColumns foreignKey = toParent.targetEnd().columns();
    // In any other table, the database deletes only a row of a collection or a secondary table.
    boolean inOwnRow =
        EntityTables.classesOf(child.persister()).stream()
            .map(EntityTables::ownTable)
            .anyMatch(tableOf(toParent)::equals);
    if (!inOwnRow
        || actionOf(toParent).filter(OnDeleteAction.CASCADE::equals).isEmpty()
        || allCascadesFrom(toParent.target()).stream()
            .anyMatch(known -> known.targetEnd().columns().isSameAs(foreignKey))) {
      return;
    }
    allCascades.computeIfAbsent(toParent.target(), absent -> new ArrayList<>()).add(toParent);
    if (child.declaration().hasTrash() && toParent.target().declaration().hasTrash()) {
      cascades.computeIfAbsent(toParent.target(), absent -> new ArrayList<>()).add(toParent);
    }
  }

  private Optional<OnDeleteAction> actionOf(Association association) {
    String table = tableOf(association);
    Set<String> columns = SqlColumn.bareNames(association.targetEnd().columns().names());
    return tables.foreignKeysOf(table).stream()
        .filter(
            key ->
                columns.equals(
                    SqlColumn.bareNames(key.getColumns().stream().map(Column::getName).toList())))
        .map(ForeignKey::getOnDeleteAction)
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** With {@code TABLE_PER_CLASS}, the columns of a class that has subclasses are in a union. */
  private static String tableOf(Association association) {
    String table = association.targetEnd().columns().table();
    return table.strip().startsWith("(") ? EntityTables.ownTable(association.owner()) : table;
  }
}
