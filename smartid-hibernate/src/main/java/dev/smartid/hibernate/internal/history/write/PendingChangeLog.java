package dev.smartid.hibernate.internal.history.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.TextLog;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** What a transaction has done to any number of rows, kept in little memory. */
final class PendingChangeLog {
  private static final String NONE = "-";

  private final Map<String, SmartType> types = new HashMap<>();
  private final TextLog lines = new TextLog();

  /** Keeps what is needed to write the row's version later. */
  void add(RowRef row, PendingChange change) {
    types.putIfAbsent(row.type().name(), row.type());
    lines.add(
        String.join(
            " ",
            row.id().toString(),
            Long.toString(change.previous),
            Objects.toString(change.trashedWith, NONE),
            (change.created ? "c" : "")
                + (change.moved ? "m" : "")
                + (change.afterBaseline ? "b" : "")
                + (change.rewrites ? "r" : "")
                + (change.comparesFields ? "u" : "")
                + (change.deleted ? "d" : "")
                + (change.foundTrashed ? "t" : ""),
            change.deleted && change.tenant != null
                ? "=" + URLEncoder.encode(change.tenant, UTF_8)
                : NONE));
  }

  /** Hands over the rows in order, some thousands at a time. */
  void forEachBlock(Consumer<Map<RowRef, PendingChange>> work) {
    lines.forEachBlock(
        block -> {
          Map<RowRef, PendingChange> changes = new LinkedHashMap<>();
          for (String line : block) {
            String[] parts = line.split(" ", -1);
            SmartId id = SmartId.parse(parts[0]);
            PendingChange change = new PendingChange();
            change.previous = Long.parseLong(parts[1]);
            change.trashedWith = parts[2].equals(NONE) ? null : SmartId.parse(parts[2]);
            change.created = parts[3].contains("c");
            change.moved = parts[3].contains("m");
            change.afterBaseline = parts[3].contains("b");
            change.rewrites = parts[3].contains("r");
            change.comparesFields = parts[3].contains("u");
            change.deleted = parts[3].contains("d");
            change.foundTrashed = parts[3].contains("t");
            change.tenant =
                parts[4].equals(NONE) ? null : URLDecoder.decode(parts[4].substring(1), UTF_8);
            changes.merge(
                requireNonNull(types.get(id.type())).rowSpelledBy(id).orElseThrow(),
                change,
                PendingChange::then);
          }
          work.accept(changes);
        });
  }
}
