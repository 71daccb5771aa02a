package dev.smartid.hibernate.internal.undo;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides the order of a list from which edits are taken out, while later ones stay. */
final class ListOrder {
  /** An element, told from equal ones by how many of them come before it. */
  private record Item(@Nullable Object value, int occurrence) {}

  private ListOrder() {}

  /**
   * Elements that stay keep their current order, unless an edit moved them. One that returns goes
   * behind the element that it followed.
   *
   * @param members the elements that the list is to have, in any order
   */
  static Merge merge(List<?> members, List<Merge.Edit> edits, List<?> current) {
    Set<Item> missing = new LinkedHashSet<>(itemsOf(members));
    List<Item> list = new ArrayList<>(itemsOf(current));
    list.removeIf(item -> !missing.remove(item));
    List<Item> oldest = itemsOf(edits.get(0).before());
    boolean alreadyUndone = among(list, oldest).equals(among(oldest, list));
    boolean conflict = false;
    for (int i = edits.size() - 1; i >= 0; i--) {
      List<Item> before = itemsOf(edits.get(i).before());
      if (!alreadyUndone) {
        conflict |= !reorder(list, before, itemsOf(edits.get(i).after()));
      }
      list = withReturning(list, before, missing);
    }
    list.addAll(missing);
    List<@Nullable Object> values = new ArrayList<>();
    list.forEach(item -> values.add(item.value));
    return new Merge(values, conflict);
  }

  /** Takes back the moves of one edit, and returns whether no later move was in the way. */
  private static boolean reorder(List<Item> list, List<Item> before, List<Item> after) {
    List<Item> now = among(among(list, before), after);
    List<Item> old = among(before, now);
    List<Item> edited = among(after, now);
    if (old.equals(edited)) {
      return true;
    }
    Set<Item> moved = new HashSet<>(now);
    Iterator<Item> next = old.iterator();
    list.replaceAll(item -> moved.contains(item) ? next.next() : item);
    return now.equals(edited) || now.equals(old);
  }

  private static List<Item> withReturning(List<Item> list, List<Item> before, Set<Item> missing) {
    Set<Item> present = new HashSet<>(list);
    Map<Item, List<Item>> followers = new HashMap<>();
    List<Item> result = new ArrayList<>();
    List<Item> run = result;
    for (Item item : before) {
      if (present.contains(item)) {
        run = new ArrayList<>();
        followers.put(item, run);
      } else if (missing.remove(item)) {
        run.add(item);
      }
    }
    for (Item item : list) {
      result.add(item);
      result.addAll(followers.getOrDefault(item, List.of()));
    }
    return result;
  }

  private static List<Item> among(List<Item> items, List<Item> others) {
    return items.stream().filter(new HashSet<>(others)::contains).toList();
  }

  private static List<Item> itemsOf(@Nullable Object list) {
    Map<@Nullable Object, Integer> seen = new HashMap<>();
    List<Item> items = new ArrayList<>();
    Field.entriesOf(list)
        .forEach(value -> items.add(new Item(value, seen.merge(value, 1, Integer::sum))));
    return items;
  }
}
