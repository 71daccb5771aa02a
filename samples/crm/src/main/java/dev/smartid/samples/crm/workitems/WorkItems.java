package dev.smartid.samples.crm.workitems;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.samples.crm.contacts.ContactDetails;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Service;

/** Keeps the latest work items in memory, by id. */
@Service
class WorkItems {
  private static final int KEPT = 200;

  private final Map<SmartId, WorkItem> items = new LinkedHashMap<>();
  private final Clock clock;

  WorkItems(Clock clock) {
    this.clock = clock;
  }

  /** Starts an edit, or returns the one that is under way. */
  synchronized WorkItem open(SmartId subject, ContactDetails latest) {
    for (WorkItem item : items.values()) {
      if (item.subject().equals(subject)) {
        if (item.isWorthResuming(latest)) {
          return item;
        }
        item.close("Replaced by a later edit");
      }
    }
    WorkItem item = new WorkItem(subject, latest, clock);
    items.put(item.id(), item);
    if (items.size() > KEPT) {
      items.remove(items.keySet().iterator().next());
    }
    return item;
  }

  synchronized WorkItem require(SmartId id) {
    WorkItem item = items.get(id);
    if (item == null) {
      throw new UnknownIdException(id, "No work item has the id " + id + ".");
    }
    return item;
  }

  synchronized List<WorkItem> unfinished() {
    return items.values().stream().filter(WorkItem::isOpen).toList();
  }
}
