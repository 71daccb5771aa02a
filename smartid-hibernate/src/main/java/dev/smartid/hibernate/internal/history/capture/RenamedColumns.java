package dev.smartid.hibernate.internal.history.capture;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns of one table that a queued row has under a former name. The row alone does not
 * tell a rename from one column's going and another's coming. A name that is the field's does.
 */
final class RenamedColumns {
  private static final System.Logger LOG = System.getLogger(RenamedColumns.class.getName());

  private final CaptureSource source;
  private final List<String> labels;

  /** For each column, the names that its field would give it by default, now or earlier. */
  private final Map<String, Set<String>> defaultNames = new HashMap<>();

  private boolean warned;

  RenamedColumns(CaptureSource source, Collection<DocumentSchema> schemas) {
    this.source = source;
    this.labels = CapturedTable.labelsOf(source.table.columns());
    schemas.stream().flatMap(DocumentField::of).forEach(this::addNames);
  }

  private void addNames(DocumentField field) {
    FieldMapping mapping =
        field.mapping() instanceof FieldMapping.Many many ? many.element() : field.mapping();
    if (mapping instanceof FieldMapping.Embedded embedded) {
      DocumentField.of(field.path(), embedded.members()).forEach(this::addNames);
      return;
    }
    List<SqlColumn> columns = mapping.columns().toList();
    if (columns.size() == 1 && source.columns.contains(columns.get(0))) {
      int last = field.path().size() - 1;
      String outer = String.join("", field.path().subList(0, last));
      String suffix = mapping instanceof FieldMapping.Reference ? "id" : "";
      Stream.concat(Stream.of(field.path().get(last)), field.formerNames().stream())
          .flatMap(name -> Stream.of(name + suffix, outer + name + suffix))
          .map(RenamedColumns::plain)
          .forEach(
              defaultNames.computeIfAbsent(
                      SqlColumn.bare(columns.get(0).name()), absent -> new HashSet<>())
                  ::add);
    }
  }

  /** What a queued row lacks under today's names. */
  TableRow.Missing missingIn(Map<String, @Nullable Object> image) {
    return new TableRow.Missing(
        labels.stream().filter(label -> !image.containsKey(label)).collect(toSet()), false, null);
  }

  /**
   * Gives a queued row today's names, and returns what it still lacks. If one column is left over
   * and one is missing, the value is copied as a guess.
   */
  TableRow.Missing rename(Map<String, @Nullable Object> image) {
    List<String> missing = new ArrayList<>(missingIn(image).columns());
    if (missing.isEmpty()) {
      return TableRow.Missing.NOTHING;
    }
    List<String> unmapped = new ArrayList<>(image.keySet());
    unmapped.removeIf(name -> name.contains("@") || labels.contains(name));
    for (String former : List.copyOf(unmapped)) {
      List<String> heirs =
          missing.stream()
              .filter(label -> defaultNames.getOrDefault(label, Set.of()).contains(plain(former)))
              .toList();
      if (heirs.size() == 1) {
        copy(image, former, heirs.get(0));
        missing.remove(heirs.get(0));
        unmapped.remove(former);
      }
    }
    boolean guessed = source.collections.isEmpty() && missing.size() == 1 && unmapped.size() == 1;
    if (guessed) {
      copy(image, unmapped.get(0), missing.get(0));
    }
    if (!missing.isEmpty() && !unmapped.isEmpty() && !warned) {
      warned = true;
      LOG.log(
          System.Logger.Level.WARNING,
          "Queued rows of %s have the columns %s instead of %s. If those were renamed, their queued values may get no versions. Call SmartMaintenance.verify() before a migration."
              .formatted(source.key.table(), unmapped, missing));
    }
    return new TableRow.Missing(Set.copyOf(missing), guessed, null);
  }

  /** A column may have further members, whose names go on with an {@code @}. */
  private static void copy(Map<String, @Nullable Object> image, String from, String to) {
    for (String name : List.copyOf(image.keySet())) {
      if (name.equals(from) || name.startsWith(from + "@")) {
        image.put(to + name.substring(from.length()), image.get(name));
      }
    }
  }

  private static String plain(String name) {
    return SqlColumn.bare(name).replace("_", "");
  }
}
